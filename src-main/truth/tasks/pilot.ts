import { z } from 'zod'
import type { Shape } from '#shared/contest/rounds'
import { secondsOf } from '../../runtime/stopwatch'
import { defineTask } from '../../runtime/tasks/task'
import { designDimension } from '../sampling/design'
import type { PilotFindings } from '../sampling/pilot'
import type { Sampler } from '../sampling/sampler'
import { pointsIn } from '../tally'
import { samplerSchema, withSampler } from './held-sampler'

export interface PilotReport extends PilotFindings {
  setUpSeconds: number
}

const timedSeconds = 0.25

/** The pilot's own timing is of small, cold batches: enough to choose a method, but not to foretell a bake. */
async function secondsPerPointOf({ pilot, sample }: Sampler, shape: Shape): Promise<number> {
  const affordable = Math.ceil(timedSeconds / pilot.secondsPerPoint / pointsIn(shape, 1))
  const bases = Math.min(affordable, designDimension(shape.width) / 2)
  return (
    (await secondsOf(() => sample({ wave: 0, replicate: 0, firstBasis: 0, bases }))) / pointsIn(shape, bases)
  )
}

export default defineTask({
  /** `turn` tells apart the pilots that several workers run at once, which a cluster would take for one job. */
  input: samplerSchema.extend({ turn: z.int(), isTimed: z.boolean().optional() }),
  run: (input, context): Promise<PilotReport> =>
    withSampler(input, context, async (sampler) => {
      const { copy, checkedShare, ...findings } = sampler.pilot
      if (input.isTimed) findings.secondsPerPoint = await secondsPerPointOf(sampler, input.mlp)
      return { ...findings, setUpSeconds: sampler.setUpSeconds }
    }),
})
