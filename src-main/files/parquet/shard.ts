/** One Parquet file of a dataset, read a row group at a time. */
import { statSync } from 'node:fs'
import { asyncBufferFromFile, parquetMetadataAsync, parquetReadObjects } from 'hyparquet'
import type { AsyncBuffer, FileMetaData } from 'hyparquet'
import { z } from 'zod'
import type { Shape } from '#shared/contest/rounds'
import { messageOf, UserError } from '#shared/errors'
import { parsePythonJson } from '../python-json'
import { groupsOf, withCheckedPages, type RowGroup } from './layout'

export interface Shard {
  /** For messages. */
  where: string
  file: AsyncBuffer
  metadata: FileMetaData
  groups: RowGroup[]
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
  const absent = [...smallColumns, 'weights'].find(
    (column) => !metadata.schema.some(({ name }) => name === column),
  )
  if (absent) throw new UserError(`${where} is not a WhestBench shard: it has no column "${absent}".`)
  return { where, file, metadata, groups: await explained(where, async () => groupsOf(metadata, file)) }
}

function readColumns(
  { file, metadata }: Shard,
  group: RowGroup,
  columns: string[],
): Promise<Record<string, unknown>[]> {
  return parquetReadObjects({
    file: withCheckedPages(file, group),
    metadata,
    columns,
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
  if (!matrix.every(Number.isFinite)) throw new Error(`${column} holds a value that is not a finite number`)
  return matrix
}

/** Everything but the weights. */
export function readRows(shard: Shard, group: RowGroup, { width, depth }: Shape): Promise<StoredRow[]> {
  return explained(shard.where, async () =>
    (await readColumns(shard, group, smallColumns)).map((row) => {
      if (typeof row.mlp_seed !== 'bigint') throw new Error('mlp_seed is not a 64-bit integer')
      const { data: finalVariance } = z.number().nonnegative().safeParse(row.avg_variance)
      if (finalVariance === undefined) throw new Error('avg_variance is not a finite number from zero')
      const { data: breakdown } = breakdownSchema.safeParse(
        parsePythonJson(String(row.sampling_budget_breakdown)),
      )
      const means = matrixOf(row.all_layer_means, depth, width, 'all_layer_means')
      // The harness scores against final_means. Parquet has no checksum, so this also finds damage where it counts.
      const final = matrixOf([row.final_means], 1, width, 'final_means')
      if (means.subarray(-width).some((value, index) => Math.abs(value - final[index]) > 1e-6 * (1 + value)))
        throw new Error('final_means is not the last layer of all_layer_means')
      return {
        id: Number(row.mlp_id),
        name: String(row.mlp_name),
        seed: String(row.mlp_seed),
        means,
        finalVariance,
        samples: breakdown?.equivalent_samples,
      }
    }),
  )
}

/** Each row's matrices. */
export function readWeights(
  shard: Shard,
  group: RowGroup,
  { width, depth }: Shape,
): Promise<Float32Array[][]> {
  return explained(shard.where, async () =>
    (await readColumns(shard, group, ['weights'])).map(({ weights }) => {
      if ((weights as unknown[]).length !== depth) throw new Error(`weights does not have ${depth} layers`)
      return (weights as unknown[]).map((layer) => matrixOf(layer, width, width, 'weights'))
    }),
  )
}

let lastGroup: { key: string; rows: Promise<Float32Array[][]> } | undefined

/** The weights of an MLP that has no seed to make them from. A row group decodes whole, so the last is kept. */
export async function readStoredWeights(path: string, row: number, shape: Shape): Promise<Float32Array[]> {
  const shard = await openShard(await explained(path, () => asyncBufferFromFile(path)), path)
  const group = shard.groups.find(({ end }) => row < end)
  if (!group) throw new UserError(`${path} has no row ${row}.`)
  const key = `${path} ${statSync(path).ctimeMs} ${group.start}`
  if (lastGroup?.key !== key) lastGroup = { key, rows: readWeights(shard, group, shape) }
  return (await lastGroup.rows)[row - group.start]
}
