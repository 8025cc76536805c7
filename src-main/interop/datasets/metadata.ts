/** A dataset's metadata.json, and the shards that it implies. */
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js'
import { z } from 'zod'
import { shapeSchema } from '#shared/contest/rounds'
import { messageOf, UserError } from '#shared/errors'
import { parseOrExplain } from '#shared/explain'
import { formatBytes } from '#shared/format'
import { sha256 } from '../../files/digest'
import { parsePythonJson } from '../../files/python-json'
import { metadataFile, type DatasetFiles } from './files'

export const seedProtocols = {
  '2.0': 'whestbench_seedsequence_hierarchy',
  '3.0': 'whestbench_explicit_per_mlp_seeds',
  '4.0': 'whestbench_kdf_per_mlp_seeds',
}
export const datasetSchemaVersion = '3.0'
export const defaultSplit = 'public'
const largestMetadata = 2 ** 24

const splitFields = { n_mlps: z.int().min(1), seed: z.coerce.string().nullish() }
const metadataSchema = shapeSchema.safeExtend({
  schema_version: z.literal(
    datasetSchemaVersion,
    `only schema ${datasetSchemaVersion} is read; bake it again`,
  ),
  seed_protocol: z.object({
    version: z.enum(['2.0', '3.0', '4.0'], 'the seed protocol must be 2.0, 3.0 or 4.0'),
    salt: z.string().optional(),
    salt_source: z.enum(['metadata', 'env']).default('metadata'),
    salt_digest: z.string().nullish(),
  }),
  n_samples: z.number().min(1),
  split: z.string().default(defaultSplit),
  ...splitFields,
  n_mlps: splitFields.n_mlps.optional(),
  splits: z
    .record(z.string(), z.object({ ...splitFields, n_samples: z.number().min(1).optional() }))
    .optional(),
  default_split: z.string().optional(),
  is_partial: z.boolean().optional(),
  mlp_range: z.array(z.number()).optional(),
  total_n_mlps: z.number().optional(),
})
export type Metadata = z.output<typeof metadataSchema> & { sha256: string }

export async function readMetadata(files: DatasetFiles): Promise<Metadata> {
  const where = `${files.source}/${metadataFile}`
  if (files.sizes[metadataFile] > largestMetadata)
    throw new UserError(`${where} is larger than the limit of ${formatBytes(largestMetadata)}.`)
  const bytes = new Uint8Array(await (await files.open(metadataFile)).slice(0, files.sizes[metadataFile]))
  let value: unknown
  try {
    value = parsePythonJson(legacyHookDecode(bytes))
  } catch (error) {
    throw new UserError(`${where} is not valid JSON: ${messageOf(error)}.`)
  }
  const metadata = parseOrExplain(metadataSchema, value, `Cannot use ${where}`)
  if (metadata.is_partial) {
    const [from, to] = metadata.mlp_range ?? []
    const part = to === undefined ? '' : `: MLPs ${from} to ${to - 1} of ${metadata.total_n_mlps}`
    throw new UserError(
      `${files.source} is a partial dataset${part}. Join its parts with \`whest dataset merge\` first.`,
    )
  }
  if (!metadata.n_mlps && Object.keys(metadata.splits ?? {}).length === 0)
    throw new UserError(`Cannot use ${where}: it has neither n_mlps nor splits.`)
  return { ...metadata, sha256: sha256(bytes) }
}

export interface Split {
  name: string
  mlpCount: number
  samples: number
  /** Under protocol 2.0, the seed of the whole split. */
  seed?: string | null
}

export function splitsOf({ splits, split, n_mlps = 0, n_samples, seed }: Metadata): Split[] {
  return Object.entries(splits ?? { [split]: { n_mlps, seed, n_samples } }).map(([name, entry]) => ({
    name,
    mlpCount: entry.n_mlps,
    samples: entry.n_samples ?? n_samples,
    seed: entry.seed,
  }))
}

export function chooseSplit(metadata: Metadata, source: string, wanted = metadata.default_split): Split {
  const splits = splitsOf(metadata)
  const found =
    wanted === undefined && splits.length === 1 ? splits[0] : splits.find(({ name }) => name === wanted)
  if (found) return found
  const fault = wanted === undefined ? 'has several splits and no default' : `has no split "${wanted}"`
  throw new UserError(`${source} ${fault}. Choose one of: ${splits.map(({ name }) => name).join(', ')}.`)
}

export function shardName(split: string, index: number, count: number): string {
  const padded = (value: number): string => String(value).padStart(5, '0')
  return `data/${split}-${padded(index)}-of-${padded(count)}.parquet`
}

/** In order, and all there. */
export function shardsOf({ sizes, source }: DatasetFiles, split: string): string[] {
  const found = Object.keys(sizes)
    .map((path) => /^data\/(.+)-\d{5}-of-(\d{5})\.parquet$/.exec(path))
    .find((match) => match?.[1] === split)
  if (!found) throw new UserError(`${source} has no Parquet file for the split "${split}" in data/.`)
  const count = Number(found[2])
  const shards = Array.from({ length: count }, (_, index) => shardName(split, index, count))
  const missing = shards.find((path) => !(path in sizes))
  if (missing) throw new UserError(`${source} is incomplete: ${missing} is missing.`)
  return shards
}

/** The key of protocol 4.0. There is no default, since a wrong one would give plausible but wrong seeds. */
export function saltOf({ seed_protocol: protocol }: Metadata, source: string): Uint8Array {
  const fromEnvironment = protocol.salt_source === 'env'
  const where = fromEnvironment ? 'WHEST_SEED_SALT' : `seed_protocol.salt in ${metadataFile}`
  const hex = (fromEnvironment ? process.env.WHEST_SEED_SALT : protocol.salt)?.replace(/\s/g, '')
  if (!hex || !/^([0-9a-f]{2}){1,64}$/i.test(hex))
    throw new UserError(`${source} uses seed protocol 4.0, and needs its salt as hex digits in ${where}.`)
  const salt = Buffer.from(hex, 'hex')
  if (protocol.salt_digest && sha256(salt) !== protocol.salt_digest)
    throw new UserError(`The salt in ${where} is not the one that ${source} was baked with.`)
  return salt
}
