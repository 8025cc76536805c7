import { z } from 'zod'
import { backendChoiceSchema } from '#shared/api/runs'
import { mlpKey, mlpSchema } from '#shared/contest/seeds'
import { samplingMethods } from '#shared/contest/truth'
import { backendFor } from '../../engine/tasks/backend'
import type { TaskContext } from '../../engine/tasks/task'
import { Held } from '../sampling/held'
import { prepareSampler, type Sampler } from '../sampling/sampler'
import { weightsOf } from '../weights'

export const samplerSchema = z.object({
  mlp: mlpSchema,
  backend: backendChoiceSchema,
  method: z.enum(samplingMethods).optional(),
})

const held = new Held<Sampler>()

export async function withSampler<Result>(
  { mlp, backend: choice, method }: z.output<typeof samplerSchema>,
  context: TaskContext,
  work: (sampler: Sampler) => Promise<Result>,
): Promise<Result> {
  const backend = await backendFor(choice, context)
  return held.use(
    `${mlpKey(mlp)} ${backend.name} ${method}`,
    async () => prepareSampler(backend, mlp, await weightsOf(mlp), method),
    work,
  )
}
