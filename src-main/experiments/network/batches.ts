/** Plain Gaussian inputs through an MLP, a batch at a time. */
import { matmul, normal, relu, type Tensor } from '#shared/array/index'
import { trace } from '#shared/array/trace'
import type { Mlp } from '#shared/contest/seeds'
import type { Backend, Data } from '../../backends/backend'
import { weightsOf } from '../../runtime/weights'

export interface Sampling {
  mlp: Mlp
  rows: number
  batches: number
  /** Samplings with different streams are independent. */
  stream: number
}

/** Above every `mlp.seed` of a seeded MLP, so that no estimator sees these inputs. */
const FIRST_SEED = 2 ** 48
const SEEDS_A_STREAM = 2 ** 24

/** Cuts at least `samples` rows into equal batches. */
export function inBatches(samples: number, mostRows: number): Pick<Sampling, 'rows' | 'batches'> {
  const batches = Math.ceil(samples / mostRows)
  return { rows: Math.ceil(samples / batches), batches }
}

/** Gives, for each batch, the arrays that `read` makes of each layer's pre-activations and activations. */
export async function* sampleBatches(
  backend: Backend,
  { mlp, rows, batches, stream }: Sampling,
  read: (z: Tensor, h: Tensor, layer: number) => Tensor[],
): AsyncGenerator<Data[][]> {
  const counts: number[] = []
  const program = trace(mlp, (weights) => {
    const results: Tensor[] = []
    let h = normal([rows, mlp.width])
    weights.forEach((W, layer) => {
      const z = matmul(h, W)
      h = relu(z)
      const arrays = read(z, h, layer)
      counts.push(arrays.length)
      results.push(...arrays)
    })
    return { output: h, results: Object.fromEntries(results.entries()) }
  })
  const wanted = Object.values(program.results)
  const prepared = await backend.prepare(program, { wanted })
  try {
    const weights = await weightsOf(mlp)
    for (let batch = 0; batch < batches; batch++) {
      const values = await prepared.run({ weights, seed: FIRST_SEED + stream * SEEDS_A_STREAM + batch })
      const arrays = wanted.map((id) => values.get(id)!)
      yield counts.map((count) => arrays.splice(0, count))
    }
  } finally {
    await prepared.dispose()
  }
}
