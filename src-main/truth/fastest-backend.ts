/** What `auto` means for ground truth. A modest GPU loses to several cores in int8, so the two race. */
import { mlpKey, type Mlp } from '#shared/contest/seeds'
import type { TruthMethod } from '#shared/contest/truth'
import type { BackendName } from '../backends/backend'
import { agreeToRounding, type GpuJudge, type Race } from '../runtime/gpu-judge'
import { Stopwatch } from '../runtime/stopwatch'
import type { TaskRunner } from '../runtime/tasks/index'
import { pilotOf } from './bake-fast'
import type { Baker } from './baker'
import { designDimension } from './sampling/design'
import { piecesOf, pointsIn } from './tally'

export interface Winner {
  backend: BackendName
  /** Where a GPU won: one that hands the GPU's tasks to the CPU if it fails. Their pieces mix freely. */
  runner?: TaskRunner
  gpuSecondsPerPoint?: number
}

type Setting = Omit<Baker, 'share' | 'report' | 'backend'>

/** Of plain sampling, that one core's work is worth. */
const roughFlopsPerSecond = 1e12

/** For a bake worth about this many plain `samples` in all. A cluster's machines may differ, so there it is the CPU. */
export async function fastestBackend(
  setting: Setting,
  mlp: Mlp,
  samples: number,
  judge?: GpuJudge,
): Promise<Winner> {
  const { runner, isLocal, method, signal } = setting
  if (!isLocal || !judge || method === 'int8') return { backend: 'cpu' }
  if (method === 'float16') return { backend: 'gpu' }
  const work = `truth ${mlp.width} ${mlp.depth} ${method}`
  const seconds = (samples * 2 * mlp.width ** 2 * mlp.depth) / roughFlopsPerSecond / runner.size
  await judge.decide(work, seconds >= judge.limits.leastSeconds ? raceOf(setting, mlp) : undefined, signal)
  const gpuSecondsPerPoint = judge.paceOf(work)
  if (!gpuSecondsPerPoint) return { backend: 'cpu' }
  const run: TaskRunner['run'] = (name, input, options) =>
    judge.attempt(
      work,
      (backend, signal) => runner.run(name, Object.assign({}, input, { backend }), { ...options, signal }),
      options?.signal,
    )
  return { backend: 'gpu', runner: { size: runner.size, run }, gpuSecondsPerPoint }
}

/**
 * The means are unbiased as long as the float32 network is right, so that must agree to rounding. A cheap
 * copy has noise of its own, so with it the two need only be closer than plain sampling would come.
 */
function raceOf(
  setting: Setting,
  mlp: Mlp,
): Race<{ exact: Float32Array; last: Float32Array; noise: number }> {
  const { runner, method } = setting
  const [piece] = piecesOf(mlp, { index: 0, bases: designDimension(mlp.width) / 2 })
  const points = pointsIn(mlp, piece.bases)
  return {
    async lap(backend, signal) {
      const sample = (method: TruthMethod | undefined, bases: number): Promise<Float32Array> =>
        runner.run(
          'truthPiece',
          { mlp, backend, method, piece: { ...piece, bases } },
          { signal, affinity: mlpKey(mlp) },
        )
      const exact = await sample('float32', 1)
      const { worth, variances } = await pilotOf({ ...setting, backend, signal }, mlp, 1)
      // This also compiles the shaders, before they are timed.
      const last = (await sample(method, piece.bases)).subarray(-2 * mlp.width, -mlp.width)
      const clock = new Stopwatch()
      await clock.time(() => sample(method, piece.bases))
      return {
        result: { exact, last, noise: variances.at(-1)! / points },
        seconds: clock.leastSeconds / points / worth / (backend === 'cpu' ? runner.size : 1),
      }
    },
    agrees: (gpu, { exact, last, noise }) =>
      agreeToRounding(gpu.exact, exact) &&
      last.reduce((total, mean, at) => total + (mean - gpu.last[at]) ** 2, 0) <= 4 * noise * last.length,
  }
}
