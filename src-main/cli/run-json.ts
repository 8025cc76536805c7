/** A run as `--json` gives it. Keys that `whest run` also has keep their official meaning. */
import type { Run, RunSummary } from '#shared/api/runs'
import { correctedScoreOf, officialScoreOf } from '#shared/contest/mlp-score'
import { limitFlags, type FailureReason, type Headline, type MlpScore } from '#shared/contest/score-types'
import { mean } from '#shared/contest/statistics'

function correctedJson({ noiseFloor, correctedMse, correctedScore, interval, resolved }: Headline): object {
  return {
    noise_floor: noiseFloor,
    corrected_mse: correctedMse,
    corrected_score: correctedScore,
    corrected_score_interval: interval,
    resolved,
  }
}

export function headlineJson(headline: Headline): object {
  return {
    adjusted_final_layer_score: headline.officialScore,
    final_layer_mse: headline.officialMse,
    mean_score_multiplier: headline.multiplier,
    mean_compute_utilization: headline.utilization,
    n_failed_mlps: headline.failedMlps,
    ...correctedJson(headline),
  }
}

export function summaryJson(run: RunSummary): object {
  const { name, source, backend, repeats, hypothesis, note, mark, fitted } = run
  return {
    run_id: run.id,
    ...{ name, source, backend, repeats, hypothesis, note, mark, fitted },
    parent_id: run.parentId,
    created_at: run.createdAt,
    round: run.roundLabel,
    suite: run.suiteLabel,
    n_mlps: run.mlpCount,
    ...headlineJson(run),
  }
}

/** The harness reports no cost for an MLP that ends in an error. */
function reportedCost(mlp: MlpScore): Pick<MlpScore, 'flops' | 'effectiveCompute'> {
  return mlp.failure?.reason === 'error' ? { flops: 0, effectiveCompute: 0 } : mlp
}

function mlpJson(mlp: MlpScore, index: number): object {
  const { failure } = mlp
  return {
    mlp_index: index,
    mlp_name: mlp.name,
    final_layer_mse: mlp.layerMse.at(-1),
    all_layers_mse: mean(mlp.layerMse),
    per_layer_mse: mlp.layerMse,
    adjusted_final_layer_score: officialScoreOf(mlp),
    flops_used: reportedCost(mlp).flops,
    effective_compute: reportedCost(mlp).effectiveCompute,
    ...Object.fromEntries(limitFlags.map((limit) => [limit, failure?.reason === limit])),
    ...(failure && (failure.reason === 'error' ? { error: failure.message } : { failure: failure.message })),
    calls: mlp.calls,
    residual_wall_time_s: mlp.python?.measuredSeconds,
    estimated_residual_wall_time_s: mlp.python?.estimatedSeconds,
    noise_floor: mlp.layerFloor?.at(-1) ?? null,
    corrected_score: correctedScoreOf(mlp),
    per_repeat_final_layer_mse: mlp.drawMse,
  }
}

export function runJson(run: Run): object {
  const { mlps, layers, notices } = run.score
  const scores = mlps.map(officialScoreOf)
  const compute = mean(mlps.map((mlp) => reportedCost(mlp).effectiveCompute))
  const failures = (reason: FailureReason): number =>
    mlps.filter(({ failure }) => failure?.reason === reason).length
  return {
    ...summaryJson(run),
    run_config: {
      n_mlps: mlps.length,
      width: run.round.width,
      depth: run.round.depth,
      flop_budget: run.round.flopBudget,
    },
    notices: notices.map(({ message }) => message),
    results: {
      ...headlineJson(run),
      all_layers_mse: mean(layers.official),
      per_layer_mse: layers.official,
      per_layer_noise_floor: layers.floor,
      ...(layers.split && {
        per_layer_bias_squared: layers.split.map(({ biasSquared }) => biasSquared),
        per_layer_bias_squared_by_luck: layers.split.map(({ luck }) => luck),
        per_layer_variance: layers.split.map(({ variance }) => variance),
      }),
      best_mlp_adjusted_final_layer_score: Math.min(...scores),
      worst_mlp_adjusted_final_layer_score: Math.max(...scores),
      mean_effective_compute: compute,
      mean_compute_utilization: compute / run.round.flopBudget,
      failure_breakdown: Object.fromEntries(
        [...limitFlags, 'error' as const].map((reason) => [reason, failures(reason)]),
      ),
      per_mlp: mlps.map(mlpJson),
    },
  }
}
