/** Works out a report's round, and finds what contradicts itself or the round's rules. */
import { resolveRound, rounds, type Round } from '#shared/contest/rounds'
import { limitFlags, type Failure } from '#shared/contest/score-types'
import { mean } from '#shared/contest/statistics'
import { formatCount, formatInteger, formatNumber, formatScientific } from '#shared/format'
import { FREE_SHARE } from '#shared/meter/bill'
import { FLOPSCOPE_VERSION } from '#shared/meter/prices'
import { largestError, type Report, type ReportedMlp } from './report'

type Flag = (typeof limitFlags)[number]

/** Reports that do not state λ, the grader's among them, show it in what they charged. */
function lambdaOf({ config, mlps }: Report): number {
  if (config.lambda_flops_per_second !== undefined) return config.lambda_flops_per_second
  const timed = mlps.find((mlp) => mlp.residual_wall_time_s > 0)
  if (timed)
    return Number(((timed.effective_compute - timed.flops_used) / timed.residual_wall_time_s).toPrecision(3))
  return config.width === rounds.phase2.width ? 0 : rounds.phase1.lambdaFlopsPerSecond
}

export function roundOfReport(report: Report): Round {
  const { width, depth, flop_budget: flopBudget } = report.config
  const lambda = Math.max(0, lambdaOf(report))
  const base = lambda === 0 ? 'phase2' : flopBudget === rounds.warmup.flopBudget ? 'warmup' : 'phase1'
  const round = resolveRound({ round: base, width, depth, flopBudget })
  return lambda === round.lambdaFlopsPerSecond
    ? round
    : { ...round, name: 'custom', lambdaFlopsPerSecond: lambda }
}

interface Limit {
  what: string
  measured: number
  limit: number | null
  format(value: number): string
}

const seconds = (value: number): string => `${formatNumber(value, 3)} s`

function limitsOf(mlp: ReportedMlp, round: Round, config?: Report['config']): Record<Flag, Limit> {
  const {
    wall_time_limit_s: wall = round.wallLimitSeconds,
    residual_wall_time_limit_s: residual = round.residualLimitSeconds,
  } = config ?? {}
  return {
    budget_exhausted: {
      what: 'FLOPs',
      measured: mlp.flops_used,
      limit: round.flopBudget,
      format: formatInteger,
    },
    time_exhausted: { what: 'wall time', measured: mlp.wall_time_s, limit: wall, format: seconds },
    residual_wall_time_exhausted: {
      what: 'unmetered time',
      measured: mlp.residual_wall_time_s,
      limit: residual,
      format: seconds,
    },
    combined_budget_exhausted: {
      what: 'compute',
      measured: mlp.effective_compute,
      limit: round.flopBudget,
      format: formatInteger,
    },
  }
}

const isOver = ({ measured, limit }: Limit): boolean => limit !== null && measured > limit
const describe = ({ what, measured, limit, format }: Limit): string =>
  `${what} ${format(measured)} against ${limit === null ? 'no limit' : `a limit of ${format(limit)}`}`
const flagOf = (mlp: ReportedMlp): Flag | undefined => limitFlags.find((flag) => mlp[flag])
const hasRaised = (mlp: ReportedMlp): boolean =>
  Boolean(mlp.error || (mlp.error_code && mlp.error_code !== 'SUCCESS'))

export function failureOf(mlp: ReportedMlp, round: Round, { config }: Report): Failure | null {
  const flag = flagOf(mlp)
  if (flag)
    return {
      reason: flag,
      message: `the harness reported ${flag}, with ${describe(limitsOf(mlp, round, config)[flag])}`,
    }
  if (!hasRaised(mlp)) return null
  return {
    reason: 'error',
    message: `it raised ${[mlp.error_code, mlp.error].filter(Boolean).join(': ').replace(/\.$/, '')}`,
  }
}

/** The harness sums in float32. */
const differ = (a: number, b: number): boolean => Math.abs(a - b) > 1e-4 * Math.max(a, b)

/** Each finds one kind of fault in one MLP, as the rest of a sentence that starts with its name. */
function mlpChecks(report: Report, round: Round): ((mlp: ReportedMlp) => string | false | undefined)[] {
  const { config } = report
  const passed = (mlp: ReportedMlp): boolean => !failureOf(mlp, round, report)
  const broken = (mlp: ReportedMlp, rules?: Report['config']): Limit | undefined =>
    passed(mlp) ? Object.values(limitsOf(mlp, round, rules)).find(isOver) : undefined
  return [
    (mlp) => {
      // The operation that would pass the budget is never billed, so FLOPs under it contradict nothing.
      const flag = flagOf(mlp)
      const limit = flag && flag !== 'budget_exhausted' && limitsOf(mlp, round, config)[flag]
      return limit && !isOver(limit) && `is marked ${flag}, which contradicts its ${describe(limit)}`
    },
    (mlp) => {
      const limit = broken(mlp, config)
      return limit && `is scored as a pass, which contradicts its ${describe(limit)}`
    },
    (mlp) => {
      const limit = !broken(mlp, config) && broken(mlp)
      const rules = round.lambdaFlopsPerSecond === 0 ? 'Phase 2' : 'Phase 1'
      return limit && `is invalid under ${rules} rules, which this run relaxed: ${describe(limit)}`
    },
    (mlp) => {
      const compute = mlp.flops_used + round.lambdaFlopsPerSecond * mlp.residual_wall_time_s
      return (
        passed(mlp) &&
        differ(compute, mlp.effective_compute) &&
        `has an effective compute of ${formatInteger(mlp.effective_compute)}, which contradicts the ${formatInteger(compute)} of its FLOPs and time`
      )
    },
    (mlp) => {
      const score =
        mlp.final_layer_mse *
        (passed(mlp) ? Math.max(FREE_SHARE, mlp.effective_compute / round.flopBudget) : 1)
      return (
        mlp.final_layer_mse < largestError &&
        differ(score, mlp.adjusted_final_layer_score) &&
        `has a score of ${formatScientific(mlp.adjusted_final_layer_score)}, which contradicts the ${formatScientific(score)} of its MSE and compute`
      )
    },
    ({ final_layer_mse: mse, per_layer_mse: layers }) =>
      differ(mse, layers.at(-1)!) &&
      `has a final-layer MSE of ${formatScientific(mse)}, which contradicts the ${formatScientific(layers.at(-1))} of its last layer`,
  ]
}

export function nameOf({ mlp_name, mlp_index }: ReportedMlp): string {
  return mlp_name || `MLP ${mlp_index + 1}`
}

/** Sentences for the user. A fault that many MLPs share is told once. */
export function audit(report: Report, round: Round): string[] {
  const { config, totals, mlps, meter } = report
  const findings = mlpChecks(report, round).flatMap((check) => {
    const faulty = mlps.filter(check)
    const others =
      faulty.length > 1 ? ` The same holds for ${formatCount(faulty.length - 1, 'other MLP')}.` : ''
    return faulty.length > 0 ? [`${nameOf(faulty[0])} ${check(faulty[0])}.${others}`] : []
  })
  const stated: [string, number | undefined, number][] = [
    [
      'adjusted_final_layer_score',
      totals.adjusted_final_layer_score,
      mean(mlps.map((mlp) => mlp.adjusted_final_layer_score)),
    ],
    ['final_layer_mse', totals.final_layer_mse, mean(mlps.map((mlp) => mlp.final_layer_mse))],
    ['n_failed_mlps', totals.n_failed_mlps, mlps.filter((mlp) => failureOf(mlp, round, report)).length],
    ['n_mlps', config.n_mlps, mlps.length],
  ]
  for (const [key, claimed, found] of stated)
    if (claimed !== undefined && claimed < largestError && differ(claimed, found))
      findings.push(
        `The report's ${key} of ${formatNumber(claimed)} contradicts its own MLPs, which give ${formatNumber(found)}.`,
      )
  const sameShape = Object.values(rounds).find(
    ({ width, depth }) => width === round.width && depth === round.depth,
  )
  if (sameShape && round.name === 'custom')
    findings.push(
      `It has the shape of ${sameShape.name}, but a budget of ${formatInteger(round.flopBudget)} and λ = ${formatNumber(round.lambdaFlopsPerSecond)}, so it is stored as a custom round.`,
    )
  const release = (version: string): string => version.split('.', 2).join('.')
  if (meter && release(meter) !== release(FLOPSCOPE_VERSION))
    findings.push(
      `It was billed by flopscope ${meter}, whose prices differ from those of ${FLOPSCOPE_VERSION}.`,
    )
  return findings
}
