/** The further terms as a step of the chain. A term whose weight is 0 is left out, and costs nothing. */
import {
  add,
  cast,
  column,
  concatenate,
  constant,
  equations,
  formula,
  full,
  multiply,
  reshape,
  routine,
  sum,
  together,
  zeros,
  type Tensor,
  type Value,
} from '../../../array'
import { sizeOf } from '../../../array/program'
import { first, namedRows, padded } from '../../spans'
import { StepError, type Layer, type Replacer, type Step } from '../../steps/step'
import { derivative, derivatives, hermiteTable, tamed } from '../theory/edgeworth'
import { FURTHER_TERMS, SUMS, type FurtherTerm, type Target, type TermName } from './table'

/** A change this large, at unit variance, is of a series that has diverged. */
const DIVERGED = 0.25
const ORDERS = 7
const MATRICES = ['C', 'b', 'gm'] as const

type Weighted = FurtherTerm & { weight: Value }
/** `lower` is the mean's terms with each G_k one order lower, which move the second moment. */
type Output = Target | 'lower'

/** What is the same at every layer. */
interface Plan {
  features: FurtherTerm[]
  outputs: Output[]
  /** [outputs][orders from 1][features] */
  weights: Tensor
}

function planOf(terms: readonly Weighted[]): Plan {
  const keyOf = ({ feature, isCentred }: FurtherTerm): string => `${feature} ${isCentred}`
  const features = [...new Map(terms.map((term) => [keyOf(term), term])).values()]
  const uses = terms.flatMap((term) => [
    { ...term, output: term.target as Output },
    ...(term.target === 'mean' ? [{ ...term, output: 'lower' as const, order: term.order - 1 }] : []),
  ])
  const outputs = [...new Set(uses.map(({ output }) => output))]
  const shape = [outputs.length, ORDERS, features.length]
  const cells = Array<Value>(sizeOf(shape)).fill(0)
  for (const use of uses) {
    const row = outputs.indexOf(use.output) * ORDERS + use.order - 1
    cells[row * features.length + features.findIndex((each) => keyOf(each) === keyOf(use))] = use.weight
  }
  // In a training, the weights are inputs of the program.
  const weights = cells.every((cell) => typeof cell === 'number')
    ? constant(cells, shape)
    : reshape(concatenate(cells.map((cell) => add(zeros([1]), cell))), shape)
  return { features, outputs, weights }
}

type Neurons = Record<'alpha' | 'z3' | 'z4' | 'vb' | 'gv' | 'C' | 'b' | 'gm' | 'table', Tensor>

const furtherTerms = routine(
  'furtherTerms',
  'For each thing that the further terms change, the sum over k of G_k times a weighted sum of features.',
  ({ plan, table, ...neurons }: Neurons & { plan: Plan }): Tensor => {
    const [count] = neurons.alpha.shape
    const scope = { ...neurons, ...equations({ ...neurons, count }, SUMS) }
    const features = together(() => plan.features.map(({ feature }) => formula(feature as 'z3', scope)))
    const { coefficients } = equations(
      {
        features: cast(features, 'float32'),
        weights: plan.weights,
        shares: full([count, 1], 1 / count),
        isCentred: column(constant(plan.features.map(({ isCentred }) => Number(isCentred ?? false)))),
      },
      { coefficients: 'weights @ (features - isCentred * (features @ shares))' },
    )
    return tamed(sum(multiply(coefficients, derivatives(table, 1, ORDERS)), 1), DIVERGED)
  },
)

function neuronsOf({ held, about }: Layer): Neurons {
  if (!about.core) throw new StepError('Further terms fit the cumulant chain alone.')
  const paired = (x: Tensor): Tensor => first(x, held.correlation.shape[0], x.shape.length - 1)
  return {
    ...{ alpha: paired(held.alpha), z3: paired(held.z3), z4: paired(held.z4) },
    ...{ vb: held.sliceStar, gv: held.weightNorms, C: held.correlation, b: held.slice, gm: held.core },
    table: paired(cast(hermiteTable({ mu: held.alpha }).table, 'float32')),
  }
}

type Changes = Partial<Record<Output, Tensor>>

function covarianceWith(S: Tensor, changes: Changes, neurons: Neurons): Tensor {
  const [G0, G1] = [0, 1].map((k) => derivative(neurons.table, k))
  const { mean, lower } = changes
  const variance = mean ? formula('2 * (lower - G0 * mean)', { lower, G0, mean }) : 0
  const byRows = MATRICES.flatMap((name) =>
    changes[name] ? multiply(column(changes[name]), neurons[name]) : [],
  )
  if (byRows.length === 0) return formula('wd(S, diag(S) + variance)', { S, variance })
  const total = byRows.reduce((a, b) => add(a, b))
  const half = tamed(multiply(total, G1), DIVERGED)
  return formula('S + wd(half + half.T, variance)', { S, half, variance })
}

/** The first layer is left alone, since the chain has it exactly. */
export function furtherStep(weights: Record<TermName, Value>, depth: number): Step {
  const terms = Object.entries(FURTHER_TERMS)
    .map(([name, term]) => ({ ...term, weight: weights[name as TermName] }))
    .filter(({ weight }) => weight !== 0)
  if (terms.length === 0) return {}
  const plan = planOf(terms)
  const replacer =
    (
      stop: number,
      replace: (layer: Layer, changes: Changes, neurons: Neurons) => Tensor | undefined,
    ): Replacer =>
    (layer) => {
      if (layer.index === 0 || layer.index >= stop) return undefined
      const neurons = neuronsOf(layer)
      if (layer.state.alpha !== layer.held.alpha)
        Object.assign(layer.state, { alpha: layer.held.alpha, changes: furtherTerms({ ...neurons, plan }) })
      return replace(layer, namedRows(layer.state.changes!, plan.outputs), neurons)
    }
  const plus = (x: Tensor, change?: Tensor): Tensor | undefined =>
    change && add(x, padded(change, x.shape[0]))
  return {
    replaceHeld: {
      gate: replacer(depth - 1, ({ held }, { gate }) => plus(held.gate, gate)),
      mean: replacer(depth, ({ held }, { mean }) => plus(held.mean, mean)),
      covariance: replacer(depth - 1, ({ held }, changes, neurons) =>
        covarianceWith(held.covariance, changes, neurons),
      ),
    },
  }
}
