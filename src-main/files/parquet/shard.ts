/** One Parquet file of a dataset, read a row group at a time. */
import { crc32 } from 'node:zlib'
import { asyncBufferFromFile, parquetMetadataAsync, parquetReadObjects, parquetSchema } from 'hyparquet'
import type { AsyncBuffer, FileMetaData } from 'hyparquet'
import { z } from 'zod'
import type { Shape } from '#shared/contest/rounds'
import { messageOf, UserError } from '#shared/errors'
import { parsePythonJson } from '../python-json'
import { allFinite, layersOf } from '../arrays'
import { groupsOf, type RowGroup } from './layout'
import { withCheckedPages } from './pages'
import { weightRows } from './weights'

export interface Shard {
  /** For messages. */
  where: string
  file: AsyncBuffer
  metadata: FileMetaData
  groups: RowGroup[]
  /** Of each row, in a file as Whetstone wrote it. */
  checksums?: string[]
}

export interface StoredRow {
  id: number
  name: string
  seed: string
  means: Float32Array
  finalVariance: number
  /** Set by our own bakes, whose precision differs from row to row. */
  samples?: number
}

const smallColumns = [
  'mlp_id',
  'mlp_name',
  'mlp_seed',
  'all_layer_means',
  'final_means',
  'avg_variance',
  'sampling_budget_breakdown',
]
const allColumns = [...smallColumns, 'weights']
const codecs = ['UNCOMPRESSED', 'SNAPPY']
/** How a file that Whetstone wrote is signed, and where its footer lists each row's checksum. */
export const ownFile = { createdBy: 'whetstone', checksumsKey: 'whetstone.row_crc32' }
const footerBytes = 2 ** 16
const breakdownSchema = z.object({ equivalent_samples: z.number().positive() })

async function explained<Result>(where: string, read: () => Promise<Result>): Promise<Result> {
  try {
    return await read()
  } catch (error) {
    if (error instanceof UserError || (error as Error).name === 'AbortError') throw error
    throw new UserError(
      `Cannot read ${where}: ${messageOf(error)}. The file may be damaged; copy or bake it again.`,
    )
  }
}

export async function openShard(file: AsyncBuffer, where: string): Promise<Shard> {
  const metadata = await parquetMetadataAsync(file, { initialFetchSize: footerBytes }).catch(
    (error: Error) => {
      if (error instanceof UserError || error.name === 'AbortError') throw error
      const cause =
        file.byteLength < 200 ? 'is empty, or a Git LFS pointer' : 'is truncated, or is not Parquet'
      throw new UserError(`${where} ${cause}: it lacks a Parquet footer. Copy or download it again.`)
    },
  )
  return explained(where, async () => {
    const names = parquetSchema(metadata).children.map(({ element }) => element.name)
    const absent = allColumns.find((name) => !names.includes(name))
    if (absent) throw new UserError(`${where} is not a WhestBench shard: it has no column "${absent}".`)
    const unknown = names.find((name) => !allColumns.includes(name))
    if (unknown !== undefined)
      throw new UserError(
        `${where} has a column "${unknown}", which no score would take into account: an MLP is its weights alone, with no biases. Drop the column.`,
      )
    const groups = groupsOf(metadata, file)
    const codec = groups.flatMap(({ columns }) => columns).find(({ codec }) => !codecs.includes(codec))?.codec
    if (codec)
      throw new UserError(`${where} is compressed with ${codec}. Write it with Snappy, or with none.`)
    const listed = metadata.key_value_metadata?.find(({ key }) => key === ownFile.checksumsKey)?.value ?? ''
    // Another program that rewrites the file, to change it, copies the list but signs its own name.
    const checksums = metadata.created_by === ownFile.createdBy ? listed.split(' ') : undefined
    return { where, file, metadata, groups, checksums }
  })
}

export async function openShardAt(path: string): Promise<Shard> {
  return openShard(await asyncBufferFromFile(path), path)
}

export function checksumOf({ id, name, seed, means, finalVariance, samples }: StoredRow): string {
  return crc32(means, crc32(JSON.stringify([id, name, seed, finalVariance, samples]))).toString(16)
}

function readSmallColumns({ file, metadata }: Shard, group: RowGroup): Promise<Record<string, unknown>[]> {
  const small = group.columns.filter((column) => column !== group.weights)
  return parquetReadObjects({
    file: withCheckedPages(file, small),
    metadata,
    columns: smallColumns,
    rowStart: group.start,
    rowEnd: group.end,
  })
}

function matrixOf(lists: unknown, rows: number, width: number, column: string): Float32Array {
  const fits = (list: unknown, length: number): list is number[] =>
    Array.isArray(list) && list.length === length
  if (!fits(lists, rows) || !lists.every((row) => fits(row, width)))
    throw new Error(`${column} does not have the width and depth that the metadata states`)
  const matrix = new Float32Array(rows * width)
  lists.forEach((row, index) => matrix.set(row as unknown as number[], index * width))
  if (!allFinite(matrix)) throw new Error(`${column} holds a value that is not a finite number`)
  return matrix
}

/** Everything but the weights. */
export function readRows(shard: Shard, group: RowGroup, { width, depth }: Shape): Promise<StoredRow[]> {
  return explained(shard.where, async () =>
    (await readSmallColumns(shard, group)).map((row, index) => {
      if (typeof row.mlp_seed !== 'bigint') throw new Error('mlp_seed is not a 64-bit integer')
      const { data: finalVariance } = z.number().nonnegative().safeParse(row.avg_variance)
      if (finalVariance === undefined) throw new Error('avg_variance is not a finite number from zero')
      const { data: breakdown } = breakdownSchema.safeParse(
        parsePythonJson(String(row.sampling_budget_breakdown)),
      )
      const means = matrixOf(row.all_layer_means, depth, width, 'all_layer_means')
      // The harness scores against final_means. Its files have no checksums, so this also finds damage where it counts.
      const final = matrixOf([row.final_means], 1, width, 'final_means')
      if (means.subarray(-width).some((value, index) => Math.abs(value - final[index]) > 1e-6 * (1 + value)))
        throw new Error('final_means is not the last layer of all_layer_means')
      const stored = {
        id: Number(row.mlp_id),
        name: String(row.mlp_name),
        seed: String(row.mlp_seed),
        means,
        finalVariance,
        samples: breakdown?.equivalent_samples,
      }
      if (shard.checksums && shard.checksums[group.start + index] !== checksumOf(stored))
        throw new Error(`row ${group.start + index + 1} fails its checksum`)
      return stored
    }),
  )
}

/** Hands `take` the matrices of `count` rows of one group, from row `first` of the shard. */
export function readWeights<Result>(
  shard: Shard,
  { first, count }: { first: number; count: number },
  shape: Shape,
  take: (layers: Float32Array[], index: number) => Result,
): Promise<Result[]> {
  return explained(shard.where, async () => {
    const group = shard.groups.find(({ end }) => first < end)
    if (!group) throw new Error(`it has no row ${first + 1}`)
    const results: Result[] = []
    for await (const weights of weightRows(shard.file, group, shape, first)) {
      if (!allFinite(weights)) throw new Error('weights holds a value that is not a finite number')
      if (results.push(take(layersOf(weights, shape), results.length)) === count) break
    }
    return results
  })
}
