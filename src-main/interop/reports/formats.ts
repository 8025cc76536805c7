/** The two kinds of report, `whest run`'s and the grader's, read into one form. */
import { z } from 'zod'
import { shapeSchema } from '#shared/contest/rounds'
import { maxMlpsInSuite } from '#shared/contest/seeds'
import { UserError } from '#shared/errors'
import { parseOrExplain } from '#shared/explain'
import { extractJson } from './extract'

/** The harness takes errors in float32, where a wild prediction's is infinite. */
export const largestError = 3.4028234663852886e38
const amount = z.number().nonnegative().max(largestError)
const error = z.preprocess(
  (value) => (value === Infinity ? largestError : value),
  amount.transform((value) => (Math.fround(value) === 0 ? 0 : value)),
)
const complaint = z
  .union([z.string(), z.object({ message: z.string() }).transform(({ message }) => message)])
  .nullish()

const identity = z.object({
  mlp_index: z.int().min(0),
  mlp_name: z.string().nullish(),
  error_code: z.string().nullish(),
  error: complaint,
})
const scores = z.object({
  adjusted_final_layer_score: error,
  final_layer_mse: error,
  per_layer_mse: z.array(error),
})
const telemetry = z.object({
  flops_used: amount.default(0),
  effective_compute: amount.default(0),
  wall_time_s: amount.default(0),
  residual_wall_time_s: amount.default(0),
  budget_exhausted: z.boolean().default(false),
  time_exhausted: z.boolean().default(false),
  residual_wall_time_exhausted: z.boolean().default(false),
  combined_budget_exhausted: z.boolean().default(false),
})
const breakdown = z.object({
  flops_used: amount,
  by_namespace: z.record(
    z.string(),
    z.object({
      calls: amount,
      operations: z.record(z.string(), z.object({ flop_cost: amount })).default({}),
    }),
  ),
})
const totals = z.object({ adjusted_final_layer_score: error, final_layer_mse: error, n_failed_mlps: z.int() })
const mlpSchema = z.object({
  ...identity.shape,
  ...scores.shape,
  ...telemetry.shape,
  flops_used: amount,
  effective_compute: amount,
  breakdowns: z.object({ estimator: breakdown.nullish() }).optional(),
})
const configSchema = shapeSchema.safeExtend({
  flop_budget: amount.min(1),
  n_mlps: z.int(),
  seed: z.string().nullish(),
  lambda_flops_per_second: amount.optional(),
  wall_time_limit_s: amount.nullish(),
  residual_wall_time_limit_s: amount.nullish(),
  dataset: z.object({ path: z.string(), sha256: z.string(), n_mlps: z.int().nullish() }).nullish(),
})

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

export type ReportedMlp = z.output<typeof mlpSchema>

export interface Report {
  /** Set in the grader's. */
  submission?: string
  config: z.output<typeof configSchema>
  totals: z.output<typeof totals>
  mlps: ReportedMlp[]
  sampling?: z.output<typeof breakdown> | null
  /** The version of flopscope that billed it. */
  meter?: string | null
  seconds: number
}

const failureSchema = z.object({
  code: z.string().nullish(),
  stage: z.string().nullish(),
  message: z.string(),
})
const submissionSchema = z.object({
  status: z.string(),
  gradingMessage: z.string().nullish(),
  evaluation: z.looseObject({}).nullish(),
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

function fromHarness(value: Record<string, unknown>, name: string): Report {
  if (value.ok === false) throw failedRun(name, describeFailure(value.error))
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

function readEither(text: string, name: string): Report {
  const value = extractJson(text, name, reportMark)
  if ('config_snapshot' in value) return fromGrader(value, name)
  // The grader's answer may be saved whole, or from any level within.
  const inside = (outer: unknown, key: string): unknown =>
    (outer as Record<string, unknown> | null)?.[key] ?? outer
  const { data: submission } = submissionSchema.safeParse(inside(inside(value, 'data'), 'submission'))
  if (!submission) return fromHarness(value, name)
  const evaluation = submission.evaluation ?? { state: submission.status.toLowerCase() }
  return fromGrader(evaluation, name, submission.gradingMessage)
}

export function readReport(text: string, name: string): Report {
  const report = readEither(text, name)
  const odd = report.mlps.find((mlp) => mlp.per_layer_mse.length !== report.config.depth)
  if (odd)
    throw new UserError(
      `Cannot import ${name}: MLP ${odd.mlp_index} has errors for ${odd.per_layer_mse.length} layers, and the depth is ${report.config.depth}.`,
    )
  if (new Set(report.mlps.map((mlp) => mlp.mlp_index)).size < report.mlps.length)
    throw new UserError(`Cannot import ${name}: two of its MLPs have the same index.`)
  return report
}
