/**
 * Samples one MLP on rotated Kerdock bases. With an int8 copy it works on two levels: the copy's mean over
 * all the points, plus the mean of (float32 − copy) over the first few. Every point is uniform on the
 * sphere, so the copy's expectation cancels, however the copy was rounded.
 */
import { createHash } from 'node:crypto'
import { mlpKey, type Mlp } from '#shared/contest/seeds'
import type { TruthMethod } from '#shared/contest/truth'
import { meanRadius } from '#shared/maths/gaussian'
import { Generator } from '#shared/random/generator'
import { seedSequence } from '#shared/random/seed-sequence'
import type { Backend } from '../../backends/backend'
import { Design, designDimension } from './design'
import { batchRows, cpuBatchRows, prepareDesignForward, type DesignForward } from './forward'
import { runPilot, type Pilot } from './pilot'
import { prepareRotator } from './rotation'
import { addInto } from './vectors'

export interface Piece {
  /** With `replicate`, it names a rotation. */
  wave: number
  replicate: number
  firstBasis: number
  bases: number
}

export interface Sampler {
  pilot: Pilot
  setUpSeconds: number
  /** Each layer's mean activations, then the last layer's mean squares, under Gaussian input. */
  sample(piece: Piece): Promise<Float32Array>
  dispose(): Promise<void>
}

export async function prepareSampler(
  backend: Backend,
  mlp: Mlp,
  weights: readonly Float32Array[],
  method?: TruthMethod,
): Promise<Sampler> {
  const startedAt = performance.now()
  const { width, depth } = mlp
  const dimension = designDimension(width)
  const design = new Design(dimension)
  const rotator = await prepareRotator(backend, dimension, width)

  // The network is homogeneous, so the mean radius of a Gaussian input can go into the first matrix.
  const stretch = meanRadius(dimension) / Math.sqrt(dimension)
  const unrotated = new Float32Array(dimension * width)
  for (let at = 0; at < width * width; at++) unrotated[at] = weights[0][at] * stretch
  const entropy = `0x${createHash('sha256').update(mlpKey(mlp)).digest('hex')}`
  const rotate = (path: number[]): Promise<Float32Array> =>
    rotator.rotate(unrotated, Generator.fromSeed(seedSequence(entropy, path)))

  const pilot = await runPilot({ backend, mlp, weights, design, first: await rotate([]), method })
  const { copy } = pilot
  let rotation: { name: string; first: Float32Array } | undefined

  async function firstMatrix({ wave, replicate }: Piece): Promise<Float32Array> {
    const name = `${wave}.${replicate}`
    if (rotation?.name !== name) {
      const first = await rotate([wave, replicate])
      await copy?.setFirst(first)
      rotation = { name, first }
    }
    return rotation.first
  }

  const noTotals = (): Float64Array => new Float64Array((depth + 1) * width)
  const pairsInBatch = cpuBatchRows / 2
  let exact: { rows: number; forward: DesignForward } | undefined

  async function exactTotals(first: Float32Array, from: number, to: number): Promise<Float64Array> {
    const rows = batchRows(backend, 2 * (to - from), dimension)
    if (exact?.rows !== rows) {
      await exact?.forward.dispose()
      exact = { rows, forward: await prepareDesignForward(backend, mlp, dimension, rows) }
    }
    const totals = noTotals()
    for (let pair = from; pair < to; pair += rows / 2) {
      const points = design.floats(pair, Math.min(rows / 2, to - pair), rows / 2)
      addInto(totals, (await exact.forward.run(weights, { points, first })).totals)
    }
    return totals
  }

  async function copyTotals(from: number, to: number): Promise<Float64Array> {
    const totals = noTotals()
    for (let pair = from; pair < to; pair += pairsInBatch)
      addInto(totals, await copy!.totals(design.bytes(pair, pairsInBatch, true)))
    return copy!.decode(totals)
  }

  async function sample(piece: Piece): Promise<Float32Array> {
    const first = await firstMatrix(piece)
    const start = piece.firstBasis * dimension
    const pairs = piece.bases * dimension
    const batches = Math.max(1, Math.round((pairs * pilot.checkedShare) / pairsInBatch))
    const checked = copy ? Math.min(pairs, batches * pairsInBatch) : pairs
    const means = addInto(noTotals(), await exactTotals(first, start, start + checked), 0.5 / checked)
    if (checked < pairs) {
      addInto(means, await copyTotals(start, start + checked), 0.5 / pairs - 0.5 / checked)
      addInto(means, await copyTotals(start + checked, start + pairs), 0.5 / pairs)
    }
    // A square goes with the mean square of the radius, which is the dimension.
    for (let at = depth * width; at < means.length; at++) means[at] /= stretch ** 2
    return new Float32Array(means)
  }

  async function dispose(): Promise<void> {
    for (const part of [exact?.forward, rotator, copy]) await part?.dispose()
  }

  return {
    pilot,
    setUpSeconds: (performance.now() - startedAt) / 1000,
    sample,
    dispose,
  }
}
