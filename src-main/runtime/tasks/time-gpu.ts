import { availableParallelism } from 'node:os'
import { z } from 'zod'
import { matmul, mean, relu } from '#shared/array/index'
import { input, trace } from '#shared/array/trace'
import { suiteMlps } from '#shared/contest/seeds'
import { generateWeights } from '#shared/contest/weights'
import { Generator } from '#shared/random/generator'
import type { Backend, Data } from '../../backends/index'
import { agreeToRounding } from '../gpu-judge'
import { secondsOf } from '../stopwatch'
import { backendFor } from './backend'
import { defineTask } from './task'

const shape = { width: 512, depth: 16 }
const [fewestRows, mostRows] = [32, 8192]
/** A device shows its speed only on enough work, and a slow one must not keep the user waiting. */
const enoughSeconds = 0.1

/** The rate in FLOPs a second, and the last layer's means on the fewest rows. */
async function timed(backend: Backend, weights: Float32Array[]): Promise<{ rate: number; means: Data }> {
  let means: Data | undefined
  for (let rows = fewestRows; ; rows *= 4) {
    const program = trace(shape, (matrices) => ({
      output: mean(
        matrices.reduce((h, W) => relu(matmul(h, W)), input('points', [rows, shape.width])),
        0,
      ),
    }))
    const inputs = { points: Generator.fromSeed(0).standardNormal(rows * shape.width, 'float32') }
    const prepared = await backend.prepare(program, { wanted: [program.output] })
    const seconds = await secondsOf(async () => {
      const values = await prepared.run({ weights, seed: 0, inputs })
      means ??= values.get(program.output)
    }).finally(() => prepared.dispose())
    if (seconds >= enoughSeconds || rows >= mostRows)
      return { rate: (2 * rows * shape.width ** 2 * shape.depth) / seconds, means: means! }
  }
}

/** The GPU against all the cores, on a forward pass. */
export default defineTask({
  input: z.null(),
  async run(_, context) {
    const weights = generateWeights(suiteMlps(shape, '0', 1)[0])
    const onAllCores = { ...context, threads: availableParallelism() }
    const cpu = await timed(await backendFor('cpu', onAllCores), weights)
    const gpu = await timed(await backendFor('gpu', onAllCores), weights)
    return { cpu: cpu.rate, gpu: gpu.rate, agrees: agreeToRounding(gpu.means, cpu.means) }
  },
})
