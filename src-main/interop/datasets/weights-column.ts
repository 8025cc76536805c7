/**
 * The weights column, written straight from the matrices. The Parquet writer takes nested lists of numbers,
 * which for one Phase 2 MLP cost 2 GB and seconds.
 */
import { crc32 } from 'node:zlib'
import { ByteWriter, type ParquetWriter } from 'hyparquet-writer'
import type { Mlp } from '#shared/contest/seeds'
import { bytesOf } from '../../files/arrays'
import { repetitionLevels } from '../../files/parquet/weights'
import { weightsOf } from '../../runtime/weights'

type Writer = ParquetWriter['writer']
type ColumnChunk = ParquetWriter['row_groups'][number]['columns'][number]

/** As runs of one level each. */
function encoded(levels: Uint8Array): Uint8Array {
  const bytes = new ByteWriter()
  for (let start = 0, end = 1; end <= levels.length; end++) {
    if (levels[end] === levels[start]) continue
    bytes.appendVarInt(2 * (end - start))
    bytes.appendUint8(levels[start])
    start = end
  }
  return bytes.getBytes()
}

/** An uncompressed second-version page of one row, with the checksum that the Parquet writer leaves out. */
function appendPage(writer: Writer, count: number, parts: Uint8Array[]): void {
  const [repetition, definition] = parts
  const size = parts.reduce((total, part) => total + part.length, 0)
  const checksum = parts.reduce((sum, part) => crc32(part, sum), 0) | 0
  // In Thrift's compact protocol, a byte before each field gives its step from the last field, and its type.
  const [nextInteger, nextFalse, fourthNextStruct, end] = [0x15, 0x12, 0x4c, 0]
  const appendIntegers = (values: number[]): void =>
    values.forEach((value) => {
      writer.appendUint8(nextInteger)
      writer.appendZigZag(value)
    })
  const [dataPageV2, nulls, rows, plain] = [3, 0, 1, 0]
  appendIntegers([dataPageV2, size, size, checksum])
  writer.appendUint8(fourthNextStruct)
  appendIntegers([count, nulls, rows, plain, definition.length, repetition.length])
  for (const part of [Uint8Array.of(nextFalse, end, end), ...parts]) writer.appendBytes(part)
}

/** One page for each MLP. */
export async function appendWeights({ writer }: ParquetWriter, mlps: readonly Mlp[]): Promise<ColumnChunk> {
  const [{ width, depth }] = mlps
  const count = depth * width * width
  // No list or value is null, which is definition level 7.
  const levels = [encoded(repetitionLevels(mlps[0])), encoded(new Uint8Array(count).fill(7))]
  const start = BigInt(writer.offset)
  for (const mlp of mlps) appendPage(writer, count, [...levels, ...(await weightsOf(mlp)).map(bytesOf)])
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
