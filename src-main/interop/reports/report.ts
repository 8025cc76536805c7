/** The one form that both kinds of report are read into, and the fields that they share. */
import { z } from 'zod'
import { shapeSchema } from '#shared/contest/rounds'

/** The harness takes errors in float32, where a wild prediction's is infinite. */
export const largestError = 3.4028234663852886e38
export const amount = z.number().nonnegative().max(largestError)
const error = z.preprocess(
  (value) => (value === Infinity ? largestError : value),
  amount.transform((value) => (Math.fround(value) === 0 ? 0 : value)),
)
const complaint = z
  .union([z.string(), z.object({ message: z.string() }).transform(({ message }) => message)])
  .nullish()

export const identity = z.object({
  mlp_index: z.int().min(0),
  mlp_name: z.string().nullish(),
  error_code: z.string().nullish(),
  error: complaint,
})
export const scores = z.object({
  adjusted_final_layer_score: error,
  final_layer_mse: error,
  per_layer_mse: z.array(error),
})
export const telemetry = z.object({
  flops_used: amount.default(0),
  effective_compute: amount.default(0),
  wall_time_s: amount.default(0),
  residual_wall_time_s: amount.default(0),
  budget_exhausted: z.boolean().default(false),
  time_exhausted: z.boolean().default(false),
  residual_wall_time_exhausted: z.boolean().default(false),
  combined_budget_exhausted: z.boolean().default(false),
})
export const breakdown = z.object({
  flops_used: amount,
  by_namespace: z.record(
    z.string(),
    z.object({
      calls: amount,
      operations: z.record(z.string(), z.object({ flop_cost: amount })).default({}),
    }),
  ),
})
export const totals = z.object({
  adjusted_final_layer_score: error,
  final_layer_mse: error,
  n_failed_mlps: z.int(),
})
export const mlpSchema = z.object({
  ...identity.shape,
  ...scores.shape,
  ...telemetry.shape,
  flops_used: amount,
  effective_compute: amount,
  breakdowns: z.object({ estimator: breakdown.nullish() }).optional(),
})
export const configSchema = shapeSchema.safeExtend({
  flop_budget: amount.min(1),
  n_mlps: z.int(),
  seed: z.string().nullish(),
  lambda_flops_per_second: amount.optional(),
  wall_time_limit_s: amount.nullish(),
  residual_wall_time_limit_s: amount.nullish(),
  dataset: z.object({ path: z.string(), sha256: z.string(), n_mlps: z.int().nullish() }).nullish(),
})

export type ReportedMlp = z.output<typeof mlpSchema>

export interface Report {
  /** Set in the grader's. */
  submission?: string
  /** It has no run_config, as when chunks are merged by hand, so `config` is the round that the user named. */
  isMerged?: boolean
  config: z.output<typeof configSchema>
  totals: Partial<z.output<typeof totals>>
  mlps: ReportedMlp[]
  sampling?: z.output<typeof breakdown> | null
  /** The version of flopscope that billed it. */
  meter?: string | null
  seconds: number
}
