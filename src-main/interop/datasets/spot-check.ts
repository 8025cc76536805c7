/** Whether a row group opens with the weights that its seed gives, for a file that is too large to download. */
import { snappyUncompress } from 'hyparquet'
import { streamOf, type Mlp } from '#shared/contest/seeds'
import { UserError } from '#shared/errors'
import { Generator } from '#shared/random/generator'
import type { RowGroup } from '../../files/parquet/layout'
import { pagesOf, type Page } from '../../files/parquet/pages'
import type { Shard } from '../../files/parquet/shard'

/** Snappy works in blocks of 64 KiB, so this much always holds a whole one. */
const prefixBytes = 66 * 2 ** 10
export const checkedValues = 256

function uncompressedPrefix(bytes: Uint8Array, size: number): Uint8Array {
  const output = new Uint8Array(Math.min(size, 2 ** 21))
  try {
    snappyUncompress(bytes, output)
  } catch {
    // It always objects to a stream that is cut short, having written what came before the cut.
  }
  return output
}

/** The floats that a column's first page opens with. A dictionary lists them in order of first use. */
async function leadingValues(
  { file }: Shard,
  { weights }: RowGroup,
): Promise<{ values: DataView; distinct: boolean }> {
  const page: Page = (await pagesOf(file, weights).next()).value
  const levels = page.levelBytes.reduce((total, bytes) => total + bytes, 0)
  const isCompressed = weights.codec !== 'UNCOMPRESSED' && page.isCompressed
  const length = isCompressed || page.kind === 'data' ? prefixBytes : 4 * checkedValues
  const start = page.start + levels
  const stored = new Uint8Array(await file.slice(start, Math.min(file.byteLength, start + length)))
  const { buffer } = isCompressed ? uncompressedPrefix(stored, page.uncompressedBytes - levels) : stored
  let values = new DataView(buffer)
  // A first-version page holds its two runs of levels itself, each after its length.
  for (let run = 0; page.kind === 'data' && run < 2; run++)
    values = new DataView(buffer, values.byteOffset + 4 + values.getUint32(0, true))
  return { values, distinct: page.kind === 'dictionary' }
}

/** False also where the values are only encoded another way, or cannot be made out. */
export async function opensWith(
  shard: Shard,
  group: RowGroup,
  { source, width, depth }: Mlp,
): Promise<boolean> {
  const count = Math.min(checkedValues, depth * width * width)
  const draws = Generator.fromSeed(streamOf(source, 'weights')).standardNormal(count, 'float64')
  const expected = Float32Array.from(draws, (draw) => draw * Math.sqrt(2 / width))
  try {
    const { values, distinct } = await leadingValues(shard, group)
    return [...(distinct ? new Set(expected) : expected)].every(
      (value, at) => values.getFloat32(4 * at, true) === value,
    )
  } catch (error) {
    if (error instanceof UserError || (error as Error).name === 'AbortError') throw error
    return false
  }
}
