/** Where a Python estimator pays more than it need, read off its calls. */
import type { Round } from '../contest/rounds'
import { sum } from '../contest/statistics'
import { formatCount, formatPercent, formatScientific } from '../format'
import { lineLabel, type CallGroup, type Finding, type Operand } from './call-groups'
import { strassenCost } from './strassen'
import { mostCalls } from './strassen-pass'

interface Saving {
  at: CallGroup
  saving: number
  /** Given the amount, in words. */
  message(amount: string): string
  remedy: string
}

/** Of the bill. Less is not worth a reader's time. */
const LEAST_SHARE = 0.005
const MOST_LEVELS = 5

const flopsOf = (groups: readonly CallGroup[]): number => sum(groups.map(({ flops }) => flops))
const labelOf = ({ stack }: CallGroup): string => lineLabel(stack[0])
const costliest = (groups: readonly CallGroup[]): CallGroup =>
  groups.reduce((a, b) => (b.flops > a.flops ? b : a))
const isArray = ({ shape }: Operand): boolean => shape.some((length) => length > 1)
const isSymmetric = ({ symmetry }: Operand): boolean => symmetry === 'tagged' || symmetry === 'untagged'
const isMatrixProduct = ({ operation, operands }: CallGroup): boolean =>
  /^(linalg\.)?(matmul|dot)$/.test(operation) &&
  operands.length === 2 &&
  operands.every(({ shape }) => shape.length === 2)

function linesOf(groups: readonly CallGroup[]): Map<string, CallGroup[]> {
  const lines = new Map<string, CallGroup[]>()
  for (const group of groups) if (!lines.get(labelOf(group))?.push(group)) lines.set(labelOf(group), [group])
  return lines
}

function promotion(groups: readonly CallGroup[]): Saving[] {
  const isCast = ({ operation }: CallGroup): boolean => /^(astype|asarray|array)$/.test(operation)
  const isStats = ({ operation }: CallGroup): boolean => operation.startsWith('stats.')
  const isWide = ({ dtype }: Pick<CallGroup, 'dtype'>): boolean => dtype === 'float64'
  const readsWide = ({ operands }: CallGroup): boolean => operands.some((one) => isWide(one) && isArray(one))
  const castBack = new Set(groups.filter((group) => isCast(group) && readsWide(group)).map(labelOf))
  const onScalars = ({ operands, flops, calls }: CallGroup): boolean =>
    !operands.some(isArray) && flops > 0 && flops <= 32 * calls
  const wide = groups.filter((group) => isWide(group) && !onScalars(group))
  const doubled = wide.filter((group) => !isCast(group) && !isStats(group))
  if (doubled.length === 0) return []
  const first = doubled.find((group) => !castBack.has(labelOf(group))) ?? costliest(doubled)
  const sources = wide
    .slice(0, wide.indexOf(first))
    .filter((group) => !readsWide(group) && !castBack.has(labelOf(group)))
  const at = (readsWide(first) && sources[0]) || first
  const cause = isStats(at)
    ? `${at.operation} returns float64, whatever it is given`
    : readsWide(at)
      ? `${at.operation} is given a float64 array from setup() or a file`
      : `${at.operation} makes the first float64 array`
  const dearest = labelOf(costliest(doubled))
  return [
    {
      at,
      saving: flopsOf(doubled) / 2,
      message: (amount) =>
        `${cause}, and all that it touches is billed double: ${amount}${dearest === labelOf(at) ? '' : `, most of it at ${dearest}`}.`,
      remedy:
        isStats(at) || readsWide(at)
          ? 'Cast it with .astype(fnp.float32), unless the digits are needed.'
          : 'Give it dtype=fnp.float32, unless the digits are needed.',
    },
  ]
}

/** The share of its price that each kind of call would save on a tagged matrix. */
function tagDiscount({ operation, operands }: CallGroup): number {
  const arrays = operands.filter(isArray)
  if (operation === 'einsum') return arrays.length === 3 && arrays[0].symmetry === 'untagged' ? 1 / 4 : 0
  const isElementwise =
    /^(add|subtract|multiply|true_divide|divide|square|sqrt|power|exp|arc(sin|cos)|m(ax|in)imum|clip)$/
  const isAllSymmetric = arrays.every(isSymmetric) && arrays.some(({ symmetry }) => symmetry === 'untagged')
  return isElementwise.test(operation) && isAllSymmetric ? 1 / 2 : 0
}

function lostTag(groups: readonly CallGroup[]): Saving[] {
  const payers = groups.filter((group) => tagDiscount(group) > 0)
  if (payers.length === 0) return []
  const payer = costliest(payers)
  const dropsTag = /^(fill_diagonal|astype|where|reshape|copyto|put|getitem|take|stats\..*)$/
  const loser = groups
    .slice(0, groups.indexOf(payer) + 1)
    .findLast(
      ({ operation, operands }) =>
        dropsTag.test(operation) && operands.some(({ symmetry }) => symmetry === 'tagged'),
    )
  return [
    {
      at: loser ?? payer,
      saving: sum(payers.map((group) => tagDiscount(group) * group.flops)),
      message: (amount) =>
        loser
          ? `${loser.operation} drops the symmetry tag, so ${payer.operation} at ${labelOf(payer)} pays for both triangles: ${amount}.`
          : `${payer.operation} is given a symmetric matrix with no symmetry tag, so it pays for both triangles: ${amount}.`,
      remedy: 'Tag the matrix with flops.as_symmetric(M, symmetry=(0, 1)), for 7 n² FLOPs.',
    },
  ]
}

/** Products whose result is symmetric, written so that flopscope cannot tell. */
function hiddenSymmetry(groups: readonly CallGroup[]): Saving[] {
  return [...linesOf(groups.filter(isMatrixProduct)).values()].flatMap((products): Saving[] => {
    const grams = products.filter(({ operands }) => operands[1].symmetry === 'mirror')
    const inner = products.filter(({ operands }) => operands.some(isSymmetric))
    const outer = products.filter((group) => !inner.includes(group))
    const callsOf = (some: CallGroup[]): number => sum(some.map(({ calls }) => calls))
    if (grams.length > 0)
      return [
        {
          at: grams[0],
          saving: flopsOf(grams) / 2,
          message: (amount) =>
            `A matrix times its own transpose gets no symmetry tag and no discount: ${amount}.`,
          remedy: 'Write X.T @ X as fnp.einsum("si,sj->ij", X, X), with the same X twice.',
        },
      ]
    const isSandwich = inner.length > 0 && callsOf(inner) === callsOf(outer)
    if (!isSandwich || outer.some(({ operands: [a, b] }) => a.shape[0] !== b.shape[1])) return []
    return [
      {
        at: inner[0],
        saving: flopsOf(outer) / 2,
        message: (amount) =>
          `Two products around a symmetric matrix lose its symmetry tag and its discount: ${amount}.`,
        remedy:
          'Write W.T @ S @ W as fnp.einsum("ij,ia,jb->ab", S, W, W), with S tagged by flops.as_symmetric.',
      },
    ]
  })
}

/** Calls that had the same operands on another MLP, with another seed. */
function fixedWork(groups: readonly CallGroup[], other: readonly CallGroup[]): Saving[] {
  const keyOf = ({ stack, operation, operands, checksum, flops }: CallGroup): string =>
    JSON.stringify([stack, operation, operands, checksum, flops])
  const others = new Set(other.map(keyOf))
  const isTelling = ({ operation, operands }: CallGroup): boolean =>
    operands.some(({ dtype }) => dtype !== 'bool') ||
    /^(ones|eye|identity|tri|arange|linspace)$/.test(operation)
  const fixed = groups.filter(
    (group) => !group.operation.startsWith('random.') && isTelling(group) && others.has(keyOf(group)),
  )
  const whole = [...linesOf(fixed).values()].sort((a, b) => flopsOf(b) - flopsOf(a))
  if (whole.length === 0) return []
  const more = whole.length > 1 ? `, with ${formatCount(whole.length - 1, 'other line')},` : ''
  return [
    {
      at: costliest(whole[0]),
      saving: flopsOf(fixed),
      message: (amount) => `Work here${more} is the same on every MLP: ${amount}.`,
      remedy: 'Do it once in setup(), which is not billed, and keep the result on self.',
    },
  ]
}

function strassen(groups: readonly CallGroup[], round: Round): Saving[] {
  const products = groups.filter(isMatrixProduct)
  const callPrice = round.secondsPerCall * round.lambdaFlopsPerSecond
  const room = mostCalls(round) - sum(groups.map(({ calls }) => calls))
  const gainAt = (group: CallGroup, levels: number): { flops: number; calls: number; net: number } => {
    const [[m, k], [, n]] = group.operands.map(({ shape }) => shape)
    const cost = strassenCost({ sides: [m, k, n], levels, leaves: 'whole', dtype: 'float32' })
    const flops = group.flops * (1 - (cost.productFlops + cost.sumFlops) / (m * n * (2 * k - 1)))
    const calls = group.calls * (cost.calls - 1)
    return { flops, calls, net: flops - callPrice * calls }
  }
  const plans = Array.from({ length: MOST_LEVELS }, (_, less) => {
    const levels = less + 1
    const gains = products.map((group) => ({ group, ...gainAt(group, levels) })).filter(({ net }) => net > 0)
    const total = (key: 'flops' | 'calls' | 'net'): number => sum(gains.map((gain) => gain[key]))
    return { levels, gains, saving: total('flops'), calls: total('calls'), net: total('net') }
  })
  const [best] = plans.filter(({ calls, net }) => calls <= room && net > 0).sort((a, b) => b.net - a.net)
  if (!best) return []
  return [
    {
      at: costliest(best.gains.map(({ group }) => group)),
      saving: best.saving,
      message: (amount) =>
        `Strassen's method at ${formatCount(best.levels, 'level')}, here and in the other large products, would save ${amount}, for ${formatCount(best.calls, 'more call')}.`,
      remedy:
        "Any export with a Strassen block has a strassen() routine to copy, with the set-up that it needs. It raises float32's rounding error.",
    },
  ]
}

/** Largest first. They overlap, so they do not add up. `other` holds the calls on a second MLP, if there is one. */
export function savingsByLine(
  all: readonly CallGroup[],
  other: readonly CallGroup[],
  round: Round,
): Finding[] {
  const total = flopsOf(all)
  const groups = all.filter(({ stack }) => stack.length > 0)
  return [
    promotion(groups),
    lostTag(groups),
    hiddenSymmetry(groups),
    fixedWork(groups, other),
    strassen(groups, round),
  ]
    .flat()
    .filter(({ saving }) => saving > 0 && saving >= LEAST_SHARE * total)
    .sort((a, b) => b.saving - a.saving)
    .map(
      ({
        at: {
          stack: [{ file, line }],
        },
        saving,
        message,
        remedy,
      }) => ({
        ...{ level: 'note', file, line, remedy },
        message: message(
          `about ${formatScientific(saving)} FLOPs, ${formatPercent(saving / total)} of the bill`,
        ),
        saving: Math.round(saving),
      }),
    )
}
