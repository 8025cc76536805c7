/** Where a Parquet file's row groups, columns and pages lie. The reader trusts these, and can loop on a damaged one. */
import type { AsyncBuffer, ColumnMetaData, FileMetaData } from 'hyparquet'
import { parquetHeader } from 'hyparquet/src/column.js'

export interface RowGroup {
  /** Rows of the shard. */
  start: number
  end: number
  chunks: ColumnMetaData[]
  weights: ColumnMetaData
}

export const startOf = (chunk: ColumnMetaData): number =>
  Number(chunk.dictionary_page_offset || chunk.data_page_offset)

function isWithin(chunk: ColumnMetaData, start: number, end: number): boolean {
  const size = Number(chunk.total_compressed_size)
  return size >= 0 && startOf(chunk) >= start && startOf(chunk) + size <= end
}

export function groupsOf({ row_groups }: FileMetaData, { byteLength }: AsyncBuffer): RowGroup[] {
  let end = 0
  const groups = row_groups.map(({ num_rows, columns }) => {
    const chunks = columns.map((column) => column.meta_data!)
    const weights = chunks.find((chunk) => chunk?.path_in_schema[0] === 'weights')
    if (!weights || !chunks.every((chunk) => chunk && isWithin(chunk, 0, byteLength)))
      throw new Error('its footer lacks a column, or places one outside the file')
    return { start: end, end: (end += Number(num_rows)), chunks, weights }
  })
  return groups.filter((group) => group.end > group.start)
}

function checkPages(view: DataView, { path_in_schema: [column], num_values }: ColumnMetaData): void {
  for (const reader = { view, offset: 0 }; reader.offset < view.byteLength;) {
    const header = parquetHeader(reader)
    const {
      data_page_header: first,
      data_page_header_v2: second,
      dictionary_page_header: dictionary,
    } = header
    const count = (first ?? second ?? dictionary)?.num_values ?? NaN
    const levels = second
      ? [second.num_nulls, second.repetition_levels_byte_length, second.definition_levels_byte_length]
      : []
    if (![header.compressed_page_size, count, ...levels].every((size) => size >= 0) || count > num_values)
      throw new Error(`a page of ${column} has a faulty header`)
    reader.offset += header.compressed_page_size
  }
}

/** The file, checking the pages of each of the group's columns as it is read. */
export function withCheckedPages(file: AsyncBuffer, { chunks }: RowGroup): AsyncBuffer {
  return {
    byteLength: file.byteLength,
    async slice(start, end = file.byteLength) {
      const bytes = await file.slice(start, end)
      for (const chunk of chunks.filter((chunk) => isWithin(chunk, start, end)))
        checkPages(new DataView(bytes, startOf(chunk) - start, Number(chunk.total_compressed_size)), chunk)
      return bytes
    },
  }
}
