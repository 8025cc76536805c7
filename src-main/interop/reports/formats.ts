/** Reads the two kinds of report, `whest run`'s and the grader's. */
import { z } from 'zod'
import { NEEDS_ROUND } from '#shared/api/interop'
import type { Round } from '#shared/contest/rounds'
import { maxMlpsInSuite } from '#shared/contest/seeds'
import { UserError } from '#shared/errors'
import { parseOrExplain } from '#shared/explain'
import { extractJson } from './extract'
import {
  amount,
  breakdown,
  configSchema,
  identity,
  mlpSchema,
  scores,
  telemetry,
  totals,
  type Report,
} from './report'

const localSchema = z.object({
  results: totals.extend({
    per_mlp: z.array(mlpSchema).min(1).max(maxMlpsInSuite),
    breakdowns: z.object({ sampling: breakdown.nullish() }).optional(),
  }),
  run_config: configSchema,
  run_meta: z
    .object({
      run_duration_s: amount.optional(),
      host: z.object({ flopscope_version: z.string().nullish() }).optional(),
    })
    .optional(),
})

const evaluationSchema = z.object({
  submission_id: z.coerce.string(),
  config_snapshot: configSchema,
  runtime_environment: z.object({ flopscope_version: z.string().nullish() }).nullish(),
  results: z.object({
    aggregates: z.object({ public: totals }),
    per_mlp: z.array(identity.extend({ telemetry: telemetry.nullish() })),
    public_scores: z
      .array(z.object({ mlp_index: z.int().min(0), scores }))
      .min(1)
      .max(maxMlpsInSuite),
  }),
})

const submissionSchema = z.object({
  status: z.string(),
  gradingMessage: z.string().nullish(),
  evaluation: z.looseObject({}).nullish(),
})

const failureSchema = z.object({
  code: z.string().nullish(),
  stage: z.string().nullish(),
  message: z.string(),
})
function describeFailure(value: unknown): string | undefined {
  if (typeof value === 'string') return value
  const { data } = failureSchema.safeParse(value)
  return (
    data &&
    `${data.message.trim()}${data.code ? ` (${data.code}${data.stage ? `, in ${data.stage}` : ''})` : ''}`
  )
}

const failedRun = (name: string, reason: string | undefined): UserError =>
  new UserError(`${name} reports a run that failed, and has no scores: ${reason || 'it gives no cause.'}`)

const mergedSchema = totals.partial().extend({ per_mlp: localSchema.shape.results.shape.per_mlp })

/** Each chunk may have counted its MLPs from 0, and the totals may not have been worked out. */
function fromMerged(value: Record<string, unknown>, name: string, round: Round | undefined): Report {
  const { per_mlp, ...stated } = parseOrExplain(mergedSchema, value.results ?? value, `Cannot import ${name}`)
  if (!round) throw new UserError(`${name} ${NEEDS_ROUND} Name it with --round.`)
  const isRecounted = new Set(per_mlp.map((mlp) => mlp.mlp_index)).size < per_mlp.length
  const mlps = per_mlp.map((mlp, at) => (isRecounted ? { ...mlp, mlp_index: at } : mlp))
  const names = mlps.flatMap((mlp) => mlp.mlp_name ?? [])
  const twice = names.find((one, at) => names.indexOf(one) < at)
  if (twice) throw new UserError(`Cannot import ${name}: it holds ${twice} twice, so its chunks overlap.`)
  const { width, depth, flopBudget } = round
  const config = { width, depth, flop_budget: flopBudget, n_mlps: mlps.length }
  return { isMerged: true, config, totals: stated, mlps, seconds: 0 }
}

function fromHarness(value: Record<string, unknown>, name: string, round: Round | undefined): Report {
  if (value.ok === false) throw failedRun(name, describeFailure(value.error))
  if (value.run_config == null) return fromMerged(value, name, round)
  const {
    results,
    run_config: config,
    run_meta: meta,
  } = parseOrExplain(localSchema, value, `Cannot import ${name}`)
  const { per_mlp: mlps, breakdowns, ...totals } = results
  return {
    config,
    totals,
    mlps,
    sampling: breakdowns?.sampling,
    meter: meta?.host?.flopscope_version,
    seconds: meta?.run_duration_s ?? 0,
  }
}

function fromGrader(evaluation: Record<string, unknown>, name: string, message?: string | null): Report {
  if (!(evaluation.results as { aggregates?: { public?: object } } | null)?.aggregates?.public) {
    const smokeTest = (evaluation.smoke_test_result as { error_code?: string } | null)?.error_code
    const cause = describeFailure(evaluation.error) ?? (smokeTest && `the smoke test gave ${smokeTest}.`)
    if (!cause && evaluation.state !== 'failed')
      throw new UserError(`${name} has no scores yet. Save it again once grading has ended.`)
    throw failedRun(name, cause || message?.replace(/<[^<>]*>/g, '').trim())
  }
  const { results, ...rest } = parseOrExplain(evaluationSchema, evaluation, `Cannot import ${name}`)
  const byIndex = new Map(results.per_mlp.map((mlp) => [mlp.mlp_index, mlp]))
  const mlps = results.public_scores.map(({ mlp_index, scores }) => {
    const { telemetry: measured, ...about } = byIndex.get(mlp_index) ?? { mlp_index }
    return { ...about, ...(measured ?? telemetry.parse({})), ...scores }
  })
  return {
    submission: rest.submission_id,
    // Only the public MLPs' scores are given.
    config: { ...rest.config_snapshot, n_mlps: mlps.length },
    totals: results.aggregates.public,
    mlps,
    meter: rest.runtime_environment?.flopscope_version,
    seconds: 0,
  }
}

/** Keys that a report has, even of a failure, and that a logged line of JSON would not. */
const reportMark =
  /"(per_mlp|run_config|config_snapshot|gradingMessage|evaluation)"\s*:|"ok"\s*:\s*false\s*,\s*"error"/

function readEither(text: string, name: string, round: Round | undefined): Report {
  const value = extractJson(text, name, reportMark)
  if ('config_snapshot' in value) return fromGrader(value, name)
  // The grader's answer may be saved whole, or from any level within.
  const inside = (outer: unknown, key: string): unknown =>
    (outer as Record<string, unknown> | null)?.[key] ?? outer
  const { data: submission } = submissionSchema.safeParse(inside(inside(value, 'data'), 'submission'))
  if (!submission) return fromHarness(value, name, round)
  const evaluation = submission.evaluation ?? { state: submission.status.toLowerCase() }
  return fromGrader(evaluation, name, submission.gradingMessage)
}

/** `round` is for a report that does not tell its own. */
export function readReport(text: string, name: string, round?: Round): Report {
  const report = readEither(text, name, round)
  const odd = report.mlps.find((mlp) => mlp.per_layer_mse.length !== report.config.depth)
  if (odd)
    throw new UserError(
      `Cannot import ${name}: MLP ${odd.mlp_index} has errors for ${odd.per_layer_mse.length} layers, and the depth is ${report.config.depth}.`,
    )
  if (new Set(report.mlps.map((mlp) => mlp.mlp_index)).size < report.mlps.length)
    throw new UserError(`Cannot import ${name}: two of its MLPs have the same index.`)
  return report
}
