/** The shared values of each layer, as plain Gaussian inputs give them. */
import { equations, gram, matmul, normal, relu, select, slice, stack, transpose } from '#shared/array/index'
import type { Tensor } from '#shared/array/index'
import type { Program } from '#shared/array/program'
import { input, trace } from '#shared/array/trace'
import type { Shape } from '#shared/contest/rounds'
import type { Mlp } from '#shared/contest/seeds'
import type { SHARED_VALUES } from '#shared/maths/steps/shared-values'
import type { Backend, Data } from '../../backends/backend'
import { weightsOf } from '../../runtime/weights'
import { addInto, rowsOf } from '../../truth/sampling/vectors'

export type PairName = 'preCovariance' | 'covariance'
type VectorName = Exclude<keyof typeof SHARED_VALUES, PairName>
export type SampledLayer = Record<VectorName, Float64Array> & Partial<Record<PairName, Float32Array>>

export interface Sampling {
  mlp: Mlp
  samples: number
  /** Samplings with different streams are independent. */
  stream: number
  /** The layers, from 1, whose covariances are wanted. */
  pairs?: Partial<Record<PairName, readonly number[]>>
  /** Covariances are of this many first neurons. All by default. */
  pairedNeurons?: number
  /** Sees each batch of each layer's pre-activations, as [neuron][row]. */
  onRows?(z: Data, layer: number): void
  onProgress?(fraction: number): void
}

/** Above every `mlp.seed` of a seeded MLP, so that no estimator sees these inputs. */
const FIRST_SEED = 2 ** 48
const SEEDS_A_STREAM = 2 ** 24
/** Where the rows are wanted, every layer of a batch is held at once. */
const MOST_ROWS = { summed: 2048, wanted: 512 }

/** Roughly, on one core. */
export function secondsPerSample({ width, depth }: Shape): number {
  return width * depth * (2e-11 * width + 5e-9)
}

/** The largest power of two that takes no longer. */
export function samplesWithin(shape: Shape, seconds: number): number {
  return 2 ** Math.floor(Math.log2(seconds / secondsPerSample(shape)))
}

/** Each layer's sums about its centres, which keep the higher powers accurate. */
function batchProgram(
  { mlp, pairs = {}, pairedNeurons = mlp.width, onRows }: Sampling,
  rows: number,
): Program {
  return trace(mlp, (weights) => {
    const results: Record<string, Tensor> = {}
    const centres = input('centres', [2 * mlp.depth, mlp.width])
    let h = normal([rows, mlp.width])
    weights.forEach((W, layer) => {
      const z = matmul(h, W)
      h = relu(z)
      const { x, y, ...sums } = equations(
        { z, h, before: select(centres, 0, 2 * layer), after: select(centres, 0, 2 * layer + 1) },
        {
          x: 'z - before',
          y: 'h - after',
          x1: 'cs(x)',
          x2: 'cs(x^2)',
          x3: 'cs(x^3)',
          x4: 'cs(x^4)',
          firing: 'cs(z > 0)',
          y1: 'cs(y)',
          y2: 'cs(y^2)',
        },
      )
      results[`sums ${layer}`] = stack(Object.values(sums))
      for (const [name, centred] of [['preCovariance', x] as const, ['covariance', y] as const])
        if (pairs[name]?.includes(layer + 1))
          results[`${name} ${layer}`] = gram(slice(centred, 1, 0, Math.min(pairedNeurons, mlp.width)))
      if (onRows) results[`rows ${layer}`] = transpose(z)
    })
    return { output: h, results }
  })
}

function covarianceOf(products: Float64Array, means: Float64Array): Float32Array {
  const count = Math.sqrt(products.length)
  const covariance = new Float32Array(products.length)
  for (let row = 0, at = 0; row < count; row++)
    for (let column = 0; column < count; column++, at++)
      covariance[at] = products[at] - means[row] * means[column]
  return covariance
}

/** `averages` are those of the program's results. */
function layerOf(
  averages: Record<string, Float64Array>,
  [before, after]: Float32Array[],
  layer: number,
): SampledLayer {
  const [a, b, c, d, gate, y, yy] = rowsOf(averages[`sums ${layer}`], before.length)
  const v = a.map((x, at) => Math.max(0, b[at] - x ** 2))
  const mean = y.map((shift, at) => after[at] + shift)
  const [preProducts, products] = [averages[`preCovariance ${layer}`], averages[`covariance ${layer}`]]
  return {
    preMean: a.map((x, at) => before[at] + x),
    preVariance: v,
    skew: a.map((x, at) => v[at] && (c[at] - 3 * x * b[at] + 2 * x ** 3) / v[at] ** 1.5),
    kurtosis: a.map(
      (x, at) => v[at] && (d[at] - 4 * x * c[at] + 6 * x ** 2 * b[at] - 3 * x ** 4) / v[at] ** 2 - 3,
    ),
    ...{ gate, mean, estimate: mean },
    variance: y.map((shift, at) => Math.max(0, yy[at] - shift ** 2)),
    ...(preProducts && { preCovariance: covarianceOf(preProducts, a) }),
    ...(products && { covariance: covarianceOf(products, y) }),
  }
}

/** It takes `samples` rows, or a few more. */
export async function sampleValues(backend: Backend, sampling: Sampling): Promise<SampledLayer[]> {
  const { mlp, samples, stream, onRows, onProgress } = sampling
  const batches = Math.ceil(samples / (onRows ? MOST_ROWS.wanted : MOST_ROWS.summed))
  const rows = Math.ceil(samples / batches)
  const program = batchProgram(sampling, rows)
  const prepared = await backend.prepare(program, { wanted: Object.values(program.results) })
  const weights = await weightsOf(mlp)
  const centres = new Float32Array(2 * mlp.depth * mlp.width)
  const centreRows = rowsOf(centres, mlp.width)

  async function averaged(count: number, see: Sampling['onRows']): Promise<SampledLayer[]> {
    const averages: Record<string, Float64Array> = {}
    for (let batch = 0; batch < count; batch++) {
      const seed = FIRST_SEED + stream * SEEDS_A_STREAM + batch
      const values = await prepared.run({ weights, seed, inputs: { centres } })
      for (const [name, id] of Object.entries(program.results)) {
        const [data, [kind, layer]] = [values.get(id)!, name.split(' ')]
        if (kind === 'rows') see?.(data, Number(layer))
        else addInto((averages[name] ??= new Float64Array(data.length)), data, 1 / (count * rows))
      }
      onProgress?.(batch / batches)
    }
    return weights.map((_, layer) => layerOf(averages, centreRows.slice(2 * layer), layer))
  }

  try {
    const rough = await averaged(1, undefined)
    rough.flatMap(({ preMean, mean }) => [preMean, mean]).forEach((row, at) => centreRows[at].set(row))
    return await averaged(batches, onRows)
  } finally {
    await prepared.dispose()
  }
}
