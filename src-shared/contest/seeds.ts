/** Which MLP is meant, as plain data, and the random streams that the official harness derives for it. */
import { z } from 'zod'
import { UserError } from '../errors'
import { type SeedSequence, generateState, seedSequence } from '../random/seed-sequence'
import { type Shape, shapeSchema } from './rounds'

export const maxMlpsInSuite = 10_000
const largestSeed = 2n ** 63n - 1n

/** Seeds pass 2^53, so they travel as decimal strings. */
export const seedSchema = z
  .string()
  .refine((text) => /^(0|[1-9]\d{0,18})$/.test(text) && BigInt(text) <= largestSeed, {
    error: `a seed must be a whole number from 0 to ${largestSeed}`,
  })

export function parseSeed(text: string): string {
  const parsed = seedSchema.safeParse(text.trim().replace(/^0+(?=\d)/, ''))
  if (!parsed.success)
    throw new UserError(`Bad seed "${text.slice(0, 40)}": ${parsed.error.issues[0].message}.`)
  return parsed.data
}

const index = z.number().int().nonnegative()

/** Which way round a file keeps a layer's matrix: `x @ W` as in the contest, or `W @ x` as in PyTorch. */
export const layouts = ['in-out', 'out-in'] as const
export type Layout = (typeof layouts)[number]

const weightSourceSchema = z.discriminatedUnion('kind', [
  /** MLP number `index` of `whest run --seed`. */
  z.object({ kind: z.literal('suite'), seed: seedSchema, index }),
  /** A dataset row under seed protocol 3.0 or 4.0, whose weights follow from its root seed. */
  z.object({ kind: z.literal('root'), seed: seedSchema }),
  /** Weights that no seed gives: a row of a Parquet file or, with a `layout`, one of a user's own networks. */
  z.object({
    kind: z.literal('file'),
    path: z.string(),
    row: index,
    layout: z.enum(layouts).optional(),
    /** Of the weights. */
    digest: z.string().regex(/^\w{8,128}$/),
  }),
])
export type WeightSource = z.infer<typeof weightSourceSchema>
export type FileSource = Extract<WeightSource, { kind: 'file' }>

export const mlpSchema = shapeSchema.safeExtend({
  source: weightSourceSchema,
  /** `mlp.seed`, which seeds the estimator's own draws. */
  seed: seedSchema,
})
export type Mlp = z.infer<typeof mlpSchema>

/** Equal exactly when the weights are. It leaves out `mlp.seed`, which protocol 4.0 varies by dataset. */
export function mlpKey({ width, depth, source }: Mlp): string {
  const origin =
    source.kind === 'file'
      ? source.digest
      : source.kind === 'root'
        ? source.seed
        : `${source.seed}.${source.index}`
  return `${width}x${depth}/${source.kind}/${origin}`
}

const streamOrder = { weights: 0, samples: 1, estimator: 2 } as const

export function streamOf(source: WeightSource, stream: keyof typeof streamOrder): SeedSequence {
  if (source.kind === 'file')
    throw new UserError(
      `The weights in ${source.path} follow from no seed, so the harness has no ${stream} of its own for them. Use fast truth.`,
    )
  const first = source.kind === 'suite' ? 3 * source.index : 0
  return seedSequence(source.seed, [first + streamOrder[stream]])
}

function seededMlp({ width, depth }: Shape, source: WeightSource): Mlp {
  return { width, depth, source, seed: String(generateState(streamOf(source, 'estimator'), 1)[0]) }
}

/** The MLPs of `whest run --seed SEED --n-mlps COUNT`. */
export function suiteMlps(shape: Shape, seed: string, count: number): Mlp[] {
  if (!Number.isInteger(count) || count < 1 || count > maxMlpsInSuite)
    throw new UserError(`The number of MLPs must be a whole number from 1 to ${maxMlpsInSuite}.`)
  return Array.from({ length: count }, (_, index) =>
    seededMlp(shape, { kind: 'suite', seed: parseSeed(seed), index }),
  )
}

/** The MLP of a dataset row's root seed, under protocol 3.0. */
export function rootMlp(shape: Shape, rootSeed: string): Mlp {
  return seededMlp(shape, { kind: 'root', seed: parseSeed(rootSeed) })
}
