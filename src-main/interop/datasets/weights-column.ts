/**
 * The weights column, written straight from the matrices. The Parquet writer takes nested lists of numbers,
 * which for one Phase 2 MLP cost 2 GB and seconds.
 */
import { ByteWriter, type ParquetWriter } from 'hyparquet-writer'
import { writePageHeader } from 'hyparquet-writer/src/datapage.js'
import { writeRleBitPackedHybrid } from 'hyparquet-writer/src/encoding.js'
import type { Shape } from '#shared/contest/rounds'
import type { Mlp } from '#shared/contest/seeds'
import { weightsOf } from '../../runtime/weights'

type ColumnChunk = ParquetWriter['row_groups'][number]['columns'][number]

function encoded(levels: Uint8Array, bits: number): Uint8Array {
  const bytes = new ByteWriter()
  writeRleBitPackedHybrid(bytes, levels, bits)
  return bytes.getBytes()
}

/** A value repeats at level 3, or at 2, 1 or 0 where it opens a row, a layer or the MLP. None is null: level 7. */
function levelsOf({ width, depth }: Shape): [repetition: Uint8Array, definition: Uint8Array] {
  const levels = new Uint8Array(depth * width * width).fill(3)
  for (let row = 0; row < depth * width; row++)
    levels[row * width] = row === 0 ? 0 : row % width === 0 ? 1 : 2
  return [encoded(levels, 2), encoded(levels.fill(7), 3)]
}

/** One page for each MLP. */
export async function appendWeights({ writer }: ParquetWriter, mlps: readonly Mlp[]): Promise<ColumnChunk> {
  const [{ width, depth }] = mlps
  const [repetition, definition] = levelsOf(mlps[0])
  const count = depth * width * width
  const size = repetition.length + definition.length + 4 * count
  const start = BigInt(writer.offset)
  for (const mlp of mlps) {
    writePageHeader(writer, {
      type: 'DATA_PAGE_V2',
      uncompressed_page_size: size,
      compressed_page_size: size,
      data_page_header_v2: {
        ...{ num_values: count, num_nulls: 0, num_rows: 1, encoding: 'PLAIN', is_compressed: false },
        repetition_levels_byte_length: repetition.length,
        definition_levels_byte_length: definition.length,
      },
    })
    for (const { buffer, byteOffset, byteLength } of [repetition, definition, ...(await weightsOf(mlp))])
      writer.appendBytes(new Uint8Array(buffer, byteOffset, byteLength))
  }
  const bytes = BigInt(writer.offset) - start
  return {
    file_offset: start,
    meta_data: {
      type: 'FLOAT',
      encodings: ['PLAIN'],
      path_in_schema: 'weights.list.element.list.element.list.element'.split('.'),
      codec: 'UNCOMPRESSED',
      num_values: BigInt(count * mlps.length),
      total_compressed_size: bytes,
      total_uncompressed_size: bytes,
      data_page_offset: start,
    },
  }
}
