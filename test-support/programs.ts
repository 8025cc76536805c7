// Seeded random programs, for testing the meter, the printer and the back ends on the same inputs.
import fc from 'fast-check'
import * as array from '#shared/array/index'
import type { Tensor } from '#shared/array/index'
import type { Program } from '#shared/array/program'
import { trace } from '#shared/array/trace'

/** A stream of choices. Two with the same seed choose alike, which is how calls and turns come to repeat. */
class Dice {
  constructor(private state: number) {}

  below(limit: number): number {
    this.state = (48271 * this.state) % 2147483647
    return Math.floor(this.state / 7) % limit
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.below(items.length)]
  }

  fork(): () => Dice {
    const seed = 1 + this.below(1e8)
    return () => new Dice(seed)
  }
}

/** Keeps values of order 1, so that a chain of operations neither overflows nor loses its digits. */
const tame = (x: Tensor): Tensor => array.formula('x / (1 + abs(x))', { x })

type Move = (matrix: () => Tensor, dice: Dice, n: number) => Tensor

const positive = (x: Tensor): Tensor => array.add(array.square(x), 0.5)
const wellPosed = (x: Tensor): Tensor => array.add(array.gram(tame(x)), array.eye(x.shape[1]))
const vectorOf = (x: Tensor, dice: Dice): Tensor => array.select(x, dice.below(2), dice.below(x.shape[0]))
const narrow = (x: Tensor, dice: Dice): Tensor => array.slice(x, 1, 0, 1 + dice.below(x.shape[1]))
const operand = (x: Tensor, dice: Dice): Tensor | number =>
  dice.pick([
    () => x,
    () => x,
    () => 0.75,
    () => array.sum(x),
    () => vectorOf(x, dice),
    () => array.column(vectorOf(x, dice)),
  ])()

/** Each takes square matrices, of either float type and tagged or not, and between them they use every operation. */
const MOVES: Move[] = [
  (m, dice) => dice.pick([array.negative, array.abs, array.square, array.normCdf, array.normPdf])(m()),
  (m, dice) => dice.pick([array.tanh, array.arcsinh])(array.multiply(m(), dice.pick([0.05, 3]))),
  (m, dice) => dice.pick([array.sqrt, array.log])(positive(m())),
  (m, dice) => dice.pick([array.exp, array.arcsin])(tame(m())),
  (m) => array.sign(array.subtract(m(), 0.123)),
  (m, dice) =>
    dice.pick([array.add, array.subtract, array.multiply, array.maximum, array.minimum])(
      m(),
      operand(m(), dice),
    ),
  (m, dice) => array.divide(operand(m(), dice), positive(m())),
  (m, dice) => array.where(array.greater(m(), 0.123), m(), operand(m(), dice)),
  (m) => array.formula('(a >= 0.123 && finite(b)) * b', { a: m(), b: m() }),
  (m, dice) => dice.pick([array.sum, array.mean, array.max])(m(), dice.pick([0, 1, undefined])),
  (m, dice) => array.cast(m(), dice.pick(['float32', 'float64'])),
  (m, dice) => array.matmul(m(), dice.pick([m, () => vectorOf(m(), dice), () => narrow(m(), dice)])()),
  (m, dice) => array.matmul(vectorOf(m(), dice), dice.pick([m, () => vectorOf(m(), dice)])()),
  (m) => array.formula('x @ x', { x: m() }),
  (m) => array.sum(array.matmul(array.stack([m(), m(), m()]), m()), 0),
  (m, dice) =>
    array.formula(dice.pick(['u ⊗ u', 'u ⊗ v']), { u: vectorOf(m(), dice), v: vectorOf(m(), dice) }),
  (m, dice) => array.gram(array.transpose(narrow(m(), dice))),
  (m, dice) => array.sandwich(m(), dice.pick([m, () => narrow(m(), dice)])()),
  (m, dice, n) =>
    array.select(array.transpose(array.stack([m(), m()]), [1, 2, 0]), 2, dice.below(Math.min(n, 2))),
  (m, dice, n) => array.slice(array.concatenate([m(), m()], 1), 1, dice.below(2), 2 * n, 2),
  (m, _, n) => array.reshape(array.reshape(array.expand(m(), 0), [n * n]), [n, n]),
  (m) => array.diag(array.diagonal(m())),
  (m, dice) => array.withDiagonal(m(), dice.pick([() => 0, () => array.diagonal(m())])()),
  (m) => array.asSymmetric(array.formula('x + x.T', { x: m() })),
  (m, dice, n) =>
    array.take(m(), array.argsort(array.normal([n], dice.pick(['float32', 'float64']))), dice.below(2)),
  (m) => array.cholesky(array.add(wellPosed(m()), 0.125)),
  (m, dice) => array.solve(wellPosed(m()), dice.pick([() => vectorOf(m(), dice), () => narrow(m(), dice)])()),
  (m, dice) => array.orthonormalize(narrow(wellPosed(m()), dice)),
  (m) => array.formula('(vectors * sqrt(values)) @ vectors.T', array.eigh(wellPosed(m()))),
  (m, dice, n) => array.add(m(), array.full([n, n], dice.below(3), dice.pick(['float32', 'float64']))),
  (m, _, n) => array.multiply(m(), array.constant(Array.from({ length: n }, (_, index) => index / n - 0.3))),
  (_, dice, n) => array.normal([n, n], dice.pick(['float32', 'float64'])),
]

/** Applies a random move to some of `known`, and brings the result back to a square matrix. */
function move(known: readonly Tensor[], dice: Dice, chosen = dice.pick(MOVES)): Tensor {
  const [n] = known[0].shape
  const result = chosen(() => dice.pick(known), dice, n)
  if (result.shape.length === 2 && result.shape.every((length) => length === n)) return result
  return array.add(dice.pick(known), result.shape.length === 2 ? array.mean(result) : result)
}

function extend(given: readonly Tensor[], dice: Dice, weights: readonly Tensor[], nesting: number): Tensor[] {
  const known = [...given]
  const name = (x: Tensor): Tensor =>
    dice.below(2) ? array.named({ [dice.pick(['a', 'b', 'x'])]: x }) && x : x
  for (let count = 1 + dice.below(3); count > 0; count--) {
    const again = dice.fork()
    const kind = nesting > 0 ? dice.below(3) : 0
    if (kind === 0) known.push(name(tame(name(move(known, dice)))))
    if (kind === 1) {
      const call = array.routine(
        'mix',
        'Mixes two matrices.',
        ({ a, b, factor }: { a: Tensor; b: Tensor; factor: number }) => {
          const made = extend([array.multiply(a, factor), b], again(), weights, nesting - 1)
          return { a: made.at(-1)!, b: made.at(-2)! }
        },
      )
      for (const factor of [0.5, 0.7])
        known.push(...Object.values(call({ a: dice.pick(known), b: known.at(-1)!, factor })))
    }
    if (kind === 2) {
      const history = [dice.pick(known), dice.pick(known), known.at(-1)!]
      const [lag, fixed, odd] = [1 + dice.below(3), dice.pick(known), dice.below(2 * weights.length)]
      array.loop('layer', 0, weights.length, (layer) => {
        const inputs = [
          history.at(-lag)!,
          weights[layer],
          fixed,
          array.multiply(history.at(-1)!, 0.5 + layer / 16),
        ]
        const made = extend(inputs, layer === odd ? dice : again(), weights, nesting - 1)
        history.push(array.named({ x: tame(array.add(made.at(-1)!, inputs[3])) }).x)
      })
      const turns = history.slice(3)
      known.push(
        dice.pick([() => array.mean(array.stack(turns), 0), () => dice.pick(turns), () => fixed])(),
        turns.at(-1)!,
      )
    }
  }
  return known
}

const seeds = fc.integer({ min: 1, max: 2 ** 30 }).map((seed) => new Dice(seed))

/** One move on matrices of a random size, dtype and tag. `index` cycles through the moves. */
export function singleMove(index: number): fc.Arbitrary<Program> {
  return fc.tuple(fc.integer({ min: 1, max: 12 }), fc.noBias(seeds)).map(([width, dice]) =>
    trace({ width, depth: 2 }, (weights) => {
      const known = weights.map((W) =>
        dice.pick([array.gram, (x: Tensor) => x])(array.cast(W, dice.pick(['float32', 'float64']))),
      )
      return { output: move(known, dice, MOVES[index % MOVES.length]) }
    }),
  )
}

export const MOVE_COUNT = MOVES.length

/** Routines and loops inside one another, with carried state, history, odd turns and values that escape. */
export const nestedProgram: fc.Arbitrary<Program> = fc
  .tuple(fc.integer({ min: 2, max: 5 }), fc.integer({ min: 1, max: 6 }), fc.noBias(seeds))
  .map(([width, depth, dice]) =>
    trace({ width, depth }, (weights) => {
      const known = extend([weights[0]], dice, weights, 2)
      return { output: array.add(known.at(-1)!, dice.pick(known)) }
    }),
  )
