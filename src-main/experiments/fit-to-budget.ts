import type { Catalogue } from '#shared/blocks/define'
import { limitFailure } from '#shared/contest/mlp-score'
import type { Round } from '#shared/contest/rounds'
import { UserError } from '#shared/errors'
import { formatPercent } from '#shared/format'
import { bill, type Bill } from '#shared/meter/bill'
import { compile } from '#shared/pipeline/compile'
import type { Pipeline } from '#shared/pipeline/file'
import { findParameter, withParameter } from '#shared/pipeline/overrides'
import { PipelineError } from '#shared/pipeline/validate'

/** Whether a bill stays within a share of the budget and the round's limits, even on float64 weights. */
export function isWithin(cost: Bill, round: Round, utilization: number): boolean {
  return (
    cost.effectiveCompute + cost.castAllowance <= utilization * round.flopBudget && !limitFailure(cost, round)
  )
}

/** The largest value of the whole-number parameter `path` that keeps C/B within `utilization`. */
export function fitToBudget(
  pipeline: Pipeline,
  round: Round,
  catalogue: Catalogue,
  path: string,
  utilization: number,
): { value: number; bill: Bill } {
  const { declaration, value: current } = findParameter(pipeline, path, catalogue)
  if (declaration.kind !== 'integer')
    throw new UserError(`${path} is not a whole number, so it cannot size the bill.`)
  const { minimum = 1, maximum = 2 ** 31, multipleOf: step = 1 } = declaration
  const billAt = (value: number): Bill =>
    bill(compile(withParameter(pipeline, path, value), round, catalogue), round)
  const target = utilization * round.flopBudget

  // In steps. `low` fits or is too small to be valid, and `high` does not fit.
  let low = Math.ceil(minimum / step) - 1
  let high = Math.floor(maximum / step) + 1
  let best: { value: number; bill: Bill } | undefined
  let fault: PipelineError | undefined
  const seen: [steps: number, compute: number][] = []
  for (let guess = Math.round(Number(current) / step), turn = 0; high - low > 1; turn++) {
    const steps = Math.min(high - 1, Math.max(low + 1, guess || 0))
    try {
      const cost = billAt(steps * step)
      seen.unshift([steps, cost.effectiveCompute + cost.castAllowance])
      if (isWithin(cost, round, utilization)) [low, best] = [steps, { value: steps * step, bill: cost }]
      else high = steps
    } catch (error) {
      if (!(error instanceof PipelineError)) throw error
      fault = error
      if (seen.length > 0 && steps < seen[0][0]) low = steps
      else high = steps
    }
    // Bills are nearly linear, so a secant lands beside the answer. Halving ends the search where they are not.
    const [[x, y] = [], [earlierX, earlierY] = []] = seen
    const secant = x! + ((target - y!) * (x! - earlierX!)) / (y! - earlierY!)
    guess = Math.round(turn < 8 && Number.isFinite(secant) ? secant : Math.sqrt((low + 1) * high))
  }
  if (best) return best
  if (seen.length === 0 && fault) throw fault
  const least = Math.min(...seen.map(([, compute]) => compute)) / round.flopBudget
  throw new UserError(
    `No value of ${path} keeps C/B within ${formatPercent(utilization)} and the round's limits: the smallest costs ${formatPercent(least)}.`,
  )
}
