/** Whether a file's weights are those that its seeds give, at a cost that does not grow with the weights. */
import { snappyUncompress } from 'hyparquet'
import { parquetHeader } from 'hyparquet/src/column.js'
import { streamOf, type Mlp } from '#shared/contest/seeds'
import { generateWeights } from '#shared/contest/weights'
import { Generator } from '#shared/random/generator'
import { startOf, type RowGroup } from '../../files/parquet/layout'
import { readWeights, type Shard } from '../../files/parquet/shard'

/** A shard with less than this of weights is compared value by value. */
const wholeCheckBytes = 2 ** 21
const headerBytes = 2 ** 10
/** Snappy works in blocks of 64 KiB, so this much always holds a whole one. */
const prefixBytes = 66 * 2 ** 10
const checkedValues = 256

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
  const read = async (start: number, length: number): Promise<ArrayBuffer> =>
    file.slice(start, Math.min(file.byteLength, start + length))
  const start = startOf(weights)
  const reader = { view: new DataView(await read(start, headerBytes)), offset: 0 }
  const header = parquetHeader(reader)
  const second = header.data_page_header_v2
  const levels = second ? second.repetition_levels_byte_length + second.definition_levels_byte_length : 0
  const isCompressed = weights.codec !== 'UNCOMPRESSED' && second?.is_compressed !== false
  const length = isCompressed || header.data_page_header ? prefixBytes : 4 * checkedValues
  const stored = new Uint8Array(await read(start + reader.offset + levels, length))
  const page = isCompressed ? uncompressedPrefix(stored, header.uncompressed_page_size - levels) : stored
  let values = new DataView(page.buffer)
  // A first-version page holds its two runs of levels itself, each after its length.
  for (let run = 0; header.data_page_header && run < 2; run++)
    values = new DataView(page.buffer, values.byteOffset + 4 + values.getUint32(0, true))
  return { values, distinct: header.type === 'DICTIONARY_PAGE' }
}

async function opensWith(shard: Shard, group: RowGroup, { source, width, depth }: Mlp): Promise<boolean> {
  const count = Math.min(checkedValues, depth * width * width)
  const draws = Generator.fromSeed(streamOf(source, 'weights')).standardNormal(count, 'float64')
  const expected = Float32Array.from(draws, (draw) => draw * Math.sqrt(2 / width))
  try {
    const { values, distinct } = await leadingValues(shard, group)
    return [...(distinct ? new Set(expected) : expected)].every(
      (value, at) => values.getFloat32(4 * at, true) === value,
    )
  } catch (error) {
    if (error instanceof RangeError) return false
    throw error
  }
}

const bytesOf = (values: Float32Array): Buffer =>
  Buffer.from(values.buffer, values.byteOffset, values.byteLength)

/**
 * The place among `mlps`, a row group's first rows, of one whose stored weights differ, or -1. A large group
 * passes on its first values; one that does not is read whole, in case it is only encoded another way.
 */
export async function firstMismatch(shard: Shard, group: RowGroup, mlps: Mlp[]): Promise<number> {
  const bytes = shard.groups.reduce((total, { weights }) => total + Number(weights.total_compressed_size), 0)
  if (bytes > wholeCheckBytes && (await opensWith(shard, group, mlps[0]))) return -1
  const stored = await readWeights(shard, group, mlps[0])
  return mlps.findIndex((mlp, row) =>
    generateWeights(mlp).some((layer, index) => !bytesOf(layer).equals(bytesOf(stored[row][index]))),
  )
}
