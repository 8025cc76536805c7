import type { ParameterDeclaration } from '#shared/blocks/declaration'
import type { Catalogue } from '#shared/blocks/define'
import { limitFailure } from '#shared/contest/mlp-score'
import type { Round } from '#shared/contest/rounds'
import { UserError } from '#shared/errors'
import { formatNumber, formatPercent } from '#shared/format'
import { bill, type Bill } from '#shared/meter/bill'
import { compile } from '#shared/pipeline/compile'
import type { Pipeline } from '#shared/pipeline/file'
import { findParameter, withParameter } from '#shared/pipeline/overrides'
import { PipelineError } from '#shared/pipeline/validate'
import { refuseUnmeasured } from '../runtime/design'

const computeOf = (cost: Bill): number => cost.effectiveCompute + cost.castAllowance

/** Whether a bill stays within a share of the budget and the round's limits, even on float64 weights. */
export function isWithin(cost: Bill, round: Round, utilization: number): boolean {
  return computeOf(cost) <= utilization * round.flopBudget && !limitFailure(cost, round)
}

/** A fraction, such as a rank or a threshold, is found to three digits of its default. */
function stepOf({ kind, multipleOf, default: usual }: ParameterDeclaration): number {
  return (
    multipleOf ?? (kind === 'integer' ? 1 : 10 ** (Math.floor(Math.log10(Math.abs(Number(usual)) || 1)) - 2))
  )
}

/** The largest value of the parameter `path` that keeps C/B within `utilization`. */
export function fitToBudget(
  pipeline: Pipeline,
  round: Round,
  catalogue: Catalogue,
  path: string,
  utilization: number,
): { value: number; bill: Bill } {
  const { declaration, value: current } = findParameter(pipeline, path, catalogue)
  if (declaration.kind !== 'integer' && declaration.kind !== 'number')
    throw new UserError(`${path} is not a number, so it cannot size the bill.`)

  // The search counts in steps. Twelve digits drop the rounding of a fractional one.
  const step = stepOf(declaration)
  const exactly = (value: number): number => Number(value.toPrecision(12))
  const least = Math.ceil(exactly((declaration.minimum ?? step) / step))
  const most = Math.floor(exactly((declaration.maximum ?? 2 ** 31) / step))
  const bills = new Map<number, Bill>()
  let fault: PipelineError | undefined

  /** Nothing where some block refuses the value, as whitening does too few rows. */
  function billAt(steps: number): Bill | undefined {
    try {
      const varied = withParameter(pipeline, path, exactly(steps * step))
      return bills.get(steps) ?? bills.set(steps, bill(compile(varied, round, catalogue), round)).get(steps)
    } catch (error) {
      if (!(error instanceof PipelineError)) throw error
      fault ??= error
      return undefined
    }
  }

  /** From a value that can be billed. Below it a refused value is too small, and above it too large. */
  function largest(start: number, target: number): number {
    let [low, high] = [least - 1, most + 1]
    const seen: [steps: number, compute: number][] = []
    for (let guess = start, turn = 0; high - low > 1; turn++) {
      const steps = Math.min(high - 1, Math.max(low + 1, guess))
      const cost = billAt(steps)
      if (cost) seen.unshift([steps, computeOf(cost)])
      if (cost ? computeOf(cost) <= target && !limitFailure(cost, round) : steps < start) low = steps
      else high = steps
      // Bills are nearly linear, so a secant lands beside the answer. Halving ends the search where they are not.
      const [[x, y], [earlierX, earlierY] = []] = seen
      const secant = x + ((target - y) * (x - earlierX!)) / (y - earlierY!)
      const middle = low < 0 ? (low + high) / 2 : Math.sqrt((low + 1) * high)
      guess = Math.round(turn < 8 && Number.isFinite(secant) ? secant : middle)
    }
    return low
  }

  const rising = Array.from({ length: 16 }, (_, power) => Math.max(1, least) * 4 ** power)
  const start = [Number(current) / step, Number(declaration.default) / step, ...rising]
    .map((steps) => Math.min(most, Math.max(least, Math.round(steps) || 0)))
    .filter((steps, index, all) => all.indexOf(steps) === index)
    .find(billAt)
  if (start === undefined) throw fault
  refuseUnmeasured(bills.get(start)!)

  let steps = largest(start, utilization * round.flopBudget)
  if (!bills.has(steps)) {
    const [cheapest, cost] = [...bills].reduce((a, b) => (computeOf(b[1]) < computeOf(a[1]) ? b : a))
    const failure = limitFailure(cost, round)
    const limit = failure?.reason === 'residual_wall_time_exhausted' ? `, and ${failure.message}` : ''
    throw new UserError(
      `No value of ${path} keeps C/B within ${formatPercent(utilization)}: at ${formatNumber(cheapest * step)}, the smallest costs ${formatPercent(cost.utilization)}${limit}. Allow a larger share, or lower something else first.`,
    )
  }
  // Past some value the bill may stand still, as when every basis or neuron is in use. That one is the answer.
  if (steps === most) steps = largest(start, computeOf(bills.get(most)!) - 1) + 1
  return { value: exactly(steps * step), bill: billAt(steps)! }
}
