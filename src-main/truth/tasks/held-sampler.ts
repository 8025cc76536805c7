import { z } from 'zod'
import { mlpKey, mlpSchema } from '#shared/contest/seeds'
import { samplingMethods } from '#shared/contest/truth'
import { backendFor, backendSchema } from '../../runtime/tasks/backend'
import type { TaskContext } from '../../runtime/tasks/task'
import { Held } from '../sampling/held'
import { Rig } from '../sampling/rig'
import { prepareSampler, type Sampler } from '../sampling/sampler'
import { weightsOf } from '../../runtime/weights'

export const samplerSchema = z.object({
  mlp: mlpSchema,
  backend: backendSchema,
  method: z.enum(samplingMethods).optional(),
})

const rigs = new Held<Rig>()
const samplers = new Held<Sampler>()

export async function withSampler<Result>(
  { mlp, backend: choice, method }: z.output<typeof samplerSchema>,
  context: TaskContext,
  work: (sampler: Sampler) => Promise<Result>,
): Promise<Result> {
  const backend = await backendFor(choice, context)
  const place = `${backend.name} ${context.threads}`
  return rigs.use(
    `${place} ${mlp.width} ${mlp.depth}`,
    () => Rig.prepare(backend, mlp),
    (rig) =>
      samplers.use(
        `${place} ${mlpKey(mlp)} ${method}`,
        async () => prepareSampler(rig, mlp, await weightsOf(mlp), method),
        work,
      ),
  )
}
