/**
 * Splits one MLP's last-layer error r into a part for each layer. A layer's new error is its own error less what the
 * gates and weights bring from the layer before. Carried on to the end in the same way, the new errors sum to r, so
 * their products with r sum to the MSE.
 */
import { equations, formula, greater, matmul, mean, normal, relu, select, stack } from '#shared/array/index'
import type { Tensor } from '#shared/array/index'
import { input, trace } from '#shared/array/trace'
import type { Reference } from '#shared/contest/mlp-score'
import type { Shape } from '#shared/contest/rounds'
import type { Mlp } from '#shared/contest/seeds'
import { UserError } from '#shared/errors'
import type { Data } from '../../backends/backend'
import type { Evaluator } from '../../runtime/evaluation/evaluator'
import { hashNodes } from '../../runtime/evaluation/hashes'
import type { Question } from '../../runtime/evaluation/plan'
import type { TaskOptions } from '../../runtime/tasks/index'
import { meanSquareOf, rowsOf } from '../../truth/sampling/vectors'

/** By layer. */
export interface Carried {
  /** The part of the last layer's MSE that is made up to here, without the truth's noise. */
  made: number[]
  /** The share of a typical error's energy here that reaches the last layer. */
  survivals: number[]
}

/** Past every draw that a run can ask for, so that the estimate has not seen these inputs. */
const OWN_DRAW = 2 ** 31 + 2 ** 20

/** They give the gates, and show how noise travels. Both are averaged over so much that a few serve. */
function rowsFor({ width, depth }: Shape): number {
  return Math.round(Math.min(1024, Math.max(96, 2 ** 28 / (width ** 2 * depth))))
}

/** Taking r back through the layers once costs less than carrying each layer's error to the end. */
export function carryingDesign(shape: Shape, draws: number): Question['design'] {
  const program = trace(shape, (weights) => {
    const errors = input('errors', [shape.depth, draws, shape.width])
    // The first layer's true means have a closed form, so an exact estimate of them has no part at all.
    const first = formula('(sqrt(cs(W^2) / (2 * pi)) - predicted) / unit', {
      W: weights[0],
      predicted: input('first', [draws, shape.width]),
      unit: input('unit', []),
    })
    let h = normal([rowsFor(shape), shape.width])
    const layers = weights.map((W, layer) => {
      h = relu(matmul(h, W))
      const noise = formula('h - centre', { h, centre: mean(h, 0) })
      return { W, noise, gate: mean(greater(h, 0), 0), error: layer ? select(errors, 0, layer) : first }
    })
    const sums: Tensor[] = []
    let back: Record<'error' | 'noise', Tensor> = layers.at(-1)!
    for (const here of layers.toReversed()) {
      const { error, noise, ...products } = equations(
        { here, back },
        {
          made: 'mean(here.error * back.error)',
          reaching: 'mean(here.noise * back.noise)',
          variance: 'mean(here.noise^2)',
          error: '(back.error * here.gate) @ here.W.T',
          noise: '(back.noise * here.gate) @ here.W.T',
        },
      )
      sums.unshift(stack(Object.values(products)))
      back = { error, noise }
    }
    return { output: stack(sums) }
  })
  return { program, hashes: hashNodes(program) }
}

export interface Attempted {
  mlp: Mlp
  truth: Reference
  /** One for each draw. */
  predictions: readonly Data[]
}

/**
 * The truth's noise is split like any error. A fresh sample shows what share of each layer's noise reaches the end,
 * and the truth's own floors say how much there is. So this holds however the truth was sampled.
 */
export async function carry(
  evaluator: Evaluator,
  design: Question['design'],
  { mlp, truth: { means, noiseFloors }, predictions }: Attempted,
  options: TaskOptions,
): Promise<Carried> {
  const errors = new Float64Array(predictions.length * means.length)
  const rows = rowsOf(errors, mlp.width)
  predictions.forEach((prediction, draw) =>
    prediction.forEach((value, at) => {
      rows[Math.floor(at / mlp.width) * predictions.length + draw][at % mlp.width] = means[at] - value
    }),
  )
  // A network's scale could otherwise take a squared error out of float32's range.
  const unit = Math.sqrt(meanSquareOf(rows.at(-1)!)) || 1
  const inputs = {
    errors: errors.map((error) => error / unit),
    first: Float64Array.from(predictions.flatMap((prediction) => [...prediction.subarray(0, mlp.width)])),
    unit: Float64Array.of(unit),
  }
  const answer = await evaluator.answer({ design, mlp, draw: OWN_DRAW, inputs }, options)
  if (!Array.isArray(answer)) throw new UserError(answer.message)
  const sums = rowsOf(answer[0], 3)
  const survivals = sums.map(([, reaching, variance]) => reaching / variance || 0).with(-1, 1)
  const made = sums.map(
    ([product], layer) => product * unit ** 2 - (layer && survivals[layer] * noiseFloors[layer]),
  )
  return { made, survivals }
}
