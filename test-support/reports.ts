// Made-up reports of the official harness.
import { rounds, type Round } from '#shared/contest/rounds'
import { mean } from '#shared/contest/statistics'

function breakdown(calls: number, drawFlops = 0): object {
  const operations = drawFlops ? { 'random.Generator.standard_normal': { flop_cost: drawFlops } } : {}
  return { flops_used: 1, by_namespace: { all: { calls, operations } } }
}

interface Made extends Partial<Record<'flops' | 'residual' | 'calls' | 'samples', number>> {
  round?: Round
  mses?: number[]
  config?: object
  first?: object
  totals?: object
}

/** A report in the harness's form that agrees with itself, before `first` and `totals` change it. */
export function report({
  round = rounds.phase2,
  config = {},
  first = {},
  totals = {},
  flops = 0.2 * round.flopBudget,
  residual = 0.1,
  mses = [1e-6, 3e-6],
  calls = 0,
  samples = 0,
}: Made = {}): { results: Record<string, unknown>; run_config: object } {
  const compute = flops + residual * round.lambdaFlopsPerSecond
  const mlps = mses.map((mse, index) => ({
    mlp_index: index,
    mlp_name: `name-${index}`,
    final_layer_mse: mse,
    per_layer_mse: Array.from({ length: round.depth }, (_, layer) => (mse * (layer + 1)) / round.depth),
    adjusted_final_layer_score: mse * Math.max(0.1, compute / round.flopBudget),
    flops_used: flops,
    effective_compute: compute,
    wall_time_s: 6,
    residual_wall_time_s: residual,
    ...(calls > 0 && { breakdowns: { estimator: breakdown(calls) } }),
    ...(index === 0 && first),
  }))
  const results = {
    adjusted_final_layer_score: mean(mlps.map((mlp) => mlp.adjusted_final_layer_score)),
    final_layer_mse: mean(mlps.map((mlp) => mlp.final_layer_mse)),
    n_failed_mlps: 0,
    per_mlp: mlps,
    ...(samples > 0 && { breakdowns: { sampling: breakdown(1, 16 * round.width * mses.length * samples) } }),
    ...totals,
  }
  const { width, depth, flopBudget } = round
  return {
    results,
    run_config: { n_mlps: mses.length, width, depth, seed: '7', flop_budget: flopBudget, ...config },
  }
}
