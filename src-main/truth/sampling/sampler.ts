/**
 * Samples one MLP on rotated Kerdock bases. With a cheap copy it works on two levels: the copy's mean over
 * all the points, plus the mean of (float32 − copy) over the first few. Every point is uniform on the
 * sphere, so the copy's expectation cancels, however the copy was rounded.
 */
import { createHash } from 'node:crypto'
import { mlpKey, type Mlp } from '#shared/contest/seeds'
import type { TruthMethod } from '#shared/contest/truth'
import { meanRadius } from '#shared/maths/gaussian'
import { Generator } from '#shared/random/generator'
import { seedSequence } from '#shared/random/seed-sequence'
import { pairsInBlock } from './forward'
import { checkedPairs } from './pace'
import { runPilot, type Pilot } from './pilot'
import type { Rig } from './rig'
import { stirrerOf } from './stirrer'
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
  rig: Rig,
  mlp: Mlp,
  weights: readonly Float32Array[],
  method?: TruthMethod,
): Promise<Sampler> {
  const startedAt = performance.now()
  const { width, depth } = mlp
  const { dimension } = rig.design

  // The network is homogeneous, so the mean radius of a Gaussian input can go into the first matrix.
  const stretch = meanRadius(dimension) / Math.sqrt(dimension)
  const unrotated = new Float32Array(dimension * width)
  for (let at = 0; at < width * width; at++) unrotated[at] = weights[0][at] * stretch
  const entropy = `0x${createHash('sha256').update(mlpKey(mlp)).digest('hex')}`
  const generatorAt = (path: number[]): Generator => Generator.fromSeed(seedSequence(entropy, path))
  const rotated = await rig.rotator.rotate(unrotated, generatorAt([]))
  const stir = stirrerOf(rotated, width)

  const pilot = await runPilot(rig, weights, rotated, method)
  const { copy } = pilot
  let rotation: { name: string; first: Float32Array } | undefined

  async function firstMatrix({ wave, replicate }: Piece): Promise<Float32Array> {
    const name = `${wave}.${replicate}`
    if (rotation?.name !== name) {
      const first = stir(generatorAt([wave, replicate]))
      await copy?.setFirst(first)
      rotation = { name, first }
    }
    return rotation.first
  }

  async function sample(piece: Piece): Promise<Float32Array> {
    const first = await firstMatrix(piece)
    const start = piece.firstBasis * dimension
    const pairs = piece.bases * dimension
    const checked = checkedPairs(pairs, pilot.checkedShare)
    const exact = await rig.exactTotals(weights, first, start, start + checked)
    const means = addInto(rig.noTotals(), exact, 0.5 / checked)
    // Each variant takes a share of the other points, and as much of the checked ones.
    const blocks = (pairs - checked) / pairsInBlock
    for (let variant = 0; copy && variant < copy.variants; variant++) {
      const [from, to] = [variant, variant + 1].map(
        (border) => start + checked + pairsInBlock * Math.round((blocks * border) / copy.variants),
      )
      if (from === to) continue
      addInto(
        means,
        await copy.totals(start, start + checked, variant),
        (-0.5 * (to - from)) / pairs / checked,
      )
      addInto(means, await copy.totals(from, to, variant), 0.5 / pairs)
    }
    // A square goes with the mean square of the radius, which is the dimension.
    for (let at = depth * width; at < means.length; at++) means[at] /= stretch ** 2
    return new Float32Array(means)
  }

  return {
    pilot,
    setUpSeconds: (performance.now() - startedAt) / 1000,
    sample,
    dispose: async () => copy?.dispose(),
  }
}
