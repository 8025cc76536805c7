/** What `auto` means for ground truth. A modest GPU loses to several cores in int8, so the two race. */
import { mlpKey, type Mlp } from '#shared/contest/seeds'
import type { BackendName } from '../backends/backend'
import type { TaskRunner } from '../runtime/tasks/index'
import { pilotOf } from './bake-fast'
import type { Baker } from './baker'
import { designDimension } from './sampling/design'
import { piecesOf, pointsIn } from './tally'

export interface Winner {
  backend: BackendName
  /** Where a GPU won. */
  gpuSecondsPerPoint?: number
}

type Setting = Omit<Baker, 'share' | 'report' | 'backend'>

const winners = new WeakMap<TaskRunner, Map<string, Winner>>()

/** A cluster's machines may differ, so there it is the CPU. */
export async function fastestBackend(setting: Setting, mlp: Mlp): Promise<Winner> {
  const { runner, isLocal, method } = setting
  if (!isLocal || method === 'int8') return { backend: 'cpu' }
  if (method === 'float16') return { backend: 'gpu' }
  const known = winners.get(runner) ?? new Map<string, Winner>()
  winners.set(runner, known)
  const key = `${mlp.width} ${mlp.depth} ${method}`
  if (!known.has(key)) known.set(key, await race(setting, mlp))
  return known.get(key)!
}

async function race(setting: Setting, mlp: Mlp): Promise<Winner> {
  const { runner, method, signal } = setting
  if ((await runner.run('chooseBackend', 'auto', { signal })) === 'cpu') return { backend: 'cpu' }
  const [piece] = piecesOf(mlp, { index: 0, bases: designDimension(mlp.width) / 2 })
  const sample = (): Promise<unknown> =>
    runner.run('truthPiece', { mlp, backend: 'gpu', method, piece }, { signal, affinity: mlpKey(mlp) })
  const gpu = await pilotOf({ ...setting, backend: 'gpu' }, mlp, 1)
  await sample() // This compiles the shaders.
  const start = performance.now()
  await sample()
  const gpuSecondsPerPoint = (performance.now() - start) / 1000 / pointsIn(mlp, piece.bases)
  const cpu = await pilotOf({ ...setting, backend: 'cpu' }, mlp, 1)
  const isGpuFaster = gpuSecondsPerPoint / gpu.worth < cpu.secondsPerPoint / cpu.worth / runner.size
  return isGpuFaster ? { backend: 'gpu', gpuSecondsPerPoint } : { backend: 'cpu' }
}
