import type { TruthMethod } from '#shared/contest/truth'
import { defineTask } from '../../engine/tasks/task'
import { samplerSchema, withSampler } from './held-sampler'

export interface PilotReport {
  method: TruthMethod
  variances: number[]
  /** On one worker. */
  secondsPerPoint: number
  setUpSeconds: number
}

export default defineTask({
  input: samplerSchema,
  run: (input, context): Promise<PilotReport> =>
    withSampler(input, context, async ({ setUpSeconds, pilot: { copy, variances, secondsPerPoint } }) => ({
      method: copy ? 'int8' : 'float32',
      variances,
      secondsPerPoint,
      setUpSeconds,
    })),
})
