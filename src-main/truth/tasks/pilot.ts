import { z } from 'zod'
import { defineTask } from '../../runtime/tasks/task'
import type { PilotFindings } from '../sampling/pilot'
import { samplerSchema, withSampler } from './held-sampler'

export interface PilotReport extends PilotFindings {
  setUpSeconds: number
}

export default defineTask({
  /** `turn` tells apart the pilots that several workers run at once, which a cluster would take for one job. */
  input: samplerSchema.extend({ turn: z.int() }),
  run: (input, context): Promise<PilotReport> =>
    withSampler(input, context, async ({ setUpSeconds, pilot: { copy, checkedShare, ...findings } }) => ({
      ...findings,
      setUpSeconds,
    })),
})
