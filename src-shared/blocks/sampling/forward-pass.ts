/** The layer loop of the forward block, which calls each step's hooks. */
import * as array from '../../array'
import { formula, named, type Tensor } from '../../array'
import { varianceOfMean } from '../../maths/sample-moments'
import { radialMoments } from '../../maths/steps/basis'
import { publisher } from '../../maths/steps/publisher'
import type { Moments, Points, SampledLayer, SamplingStep, Selection } from '../ports'
import { averageOf, publishActivations, publishPreActivations } from './forward-values'

interface Layer {
  z: Tensor
  h: Tensor
  /** Over all the neurons, in their own order. */
  means: Tensor
  reported: Tensor
  variance: Tensor
  /** The activations times a matrix with a row for every neuron. */
  times: (W: Tensor) => Tensor
}

/** Picks the selected neurons along an axis. */
function restrictor(selection: Selection | undefined): (x: Tensor, axis?: number) => Tensor {
  const chosen = selection && named({ chosen: array.slice(selection.order, 0, 0, selection.count) }).chosen
  return (x, axis) => (chosen ? array.take(x, chosen, axis) : x)
}

const lastAnswer = <Answer>(answers: (Answer | undefined)[]): Answer | undefined => answers.findLast(Boolean)

export function forwardPass(
  weights: readonly Tensor[],
  points: Points,
  steps: readonly SamplingStep[],
): Layer[] {
  const layers: Layer[] = []
  const publish = publisher(steps)
  const { sphere } = points
  let rowWeights: Tensor | undefined
  const firstLayer = (W: Tensor): Tensor => {
    const { z } = named({ z: points.times(W) })
    return points.mirrored ? array.concatenate([z, array.negative(z)]) : z
  }
  // relu(-z) = relu(z) - z, so the mirrored half of the second product needs only the fast transform.
  const mirroredProduct = (h: Tensor, W: Tensor): Tensor => {
    const { half } = named({ half: array.matmul(array.slice(h, 0, 0, h.shape[0] / 2), W) })
    return array.concatenate([half, array.subtract(half, points.times(array.matmul(weights[0], W)))])
  }
  // The network is homogeneous, so the radius scales all second moments alike.
  const expectedCovariance = (moments: Moments): Tensor =>
    points.meanSquare ? formula('q * S + ((q - 1) * m) ⊗ m', { ...moments, q: points.meanSquare }) : moments.S
  const canMirror = points.mirrored && points.isFast && steps.every(({ adjust }) => !adjust)

  array.loop('layer', 0, weights.length, (layer) => {
    const [previous, W] = [layers.at(-1), weights[layer]]
    const selection = lastAnswer(steps.map((step) => step.select?.(layer)))
    const restrict = restrictor(selection)
    const published = publish(layer, W)
    published.basis = { order: selection?.order, sphere, gauge: radialMoments(sphere).R1 }
    const linear = named({ z: (previous?.times ?? firstLayer)(restrict(W, 1)) })
    const { z, skipped } = publishPreActivations(published, linear.z, {
      rowWeights,
      skipped: selection && {
        ...named({ others: array.slice(selection.order, 0, selection.count) }),
        mu: previous ? array.matmul(previous.means, W) : array.zeros(selection.v.shape),
        v: selection.v,
      },
    })
    const { h } = named({ h: steps.reduce((x, { adjust }) => adjust?.(x, layer) ?? x, array.relu(z)) })

    const sampled = (): SampledLayer => ({
      ...named({ h, mean: averageOf(h, rowWeights) }),
      restrict,
      expectedCovariance,
    })
    let current = sampled()
    for (const { reweigh } of steps) {
      const change = reweigh?.(current, layer)
      if (!change) continue
      rowWeights = named({ rowWeights: array.add(rowWeights ?? 1 / h.shape[0], change) }).rowWeights
      current = sampled()
    }
    const map = lastAnswer(steps.map((step) => step.remap?.(current, layer)))
    const mean = map ? formula('mean @ matrix + offset', { ...current, ...map }) : current.mean
    const rows = (): Tensor => (map ? formula('h @ matrix + offset', { h, ...map }) : h)
    const { stretch, skippedMeans } = publishActivations(published, rows, mean, { rowWeights, skipped })

    const isMirrored = layer === 0 && canMirror && !selection && z === linear.z
    const product = selection?.times ?? (isMirrored ? mirroredProduct : array.matmul)
    const mappedTimes = (W: Tensor): Tensor =>
      map ? formula('product(h, matrix @ W) + offset @ W', { product, h, W, ...map }) : product(h, W)
    const sampledTimes = (next: Tensor): Tensor => {
      const { W } = named({ W: restrict(next, 0) })
      if (!stretch) return mappedTimes(W)
      const scaled = stretch.scale === 1 ? W : formula('scale↓ * W', { scale: stretch.scale, W })
      return array.add(mappedTimes(scaled), array.matmul(stretch.shift, W))
    }
    const times = (next: Tensor): Tensor =>
      skipped
        ? array.add(sampledTimes(next), array.matmul(skippedMeans!, array.take(next, skipped.others)))
        : sampledTimes(next)
    const { means, variance } = named({
      means: published.value('mean'),
      variance: published.restore(varianceOfMean({ h, mean: current.mean, mirrored: points.mirrored })),
    })
    layers.push({ z, h, means, reported: published.report(means), variance, times })
  })
  return layers
}
