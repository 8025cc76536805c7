/** Where a Parquet file's row groups and columns lie. */
import {
  parquetSchema,
  type AsyncBuffer,
  type ColumnMetaData,
  type FileMetaData,
  type SchemaTree,
} from 'hyparquet'

export interface Column extends ColumnMetaData {
  /** Its greatest repetition and definition level. */
  deepest: [number, number]
}

export interface RowGroup {
  /** Rows of the shard. */
  start: number
  end: number
  columns: Column[]
  weights: Column
}

export const startOf = (column: ColumnMetaData): number =>
  Number(column.dictionary_page_offset || column.data_page_offset)

function deepestLevels(tree: SchemaTree, [name, ...rest]: string[]): Column['deepest'] {
  if (name === undefined) return [0, 0]
  const child = tree.children.find(({ element }) => element.name === name)
  if (!child) throw new Error('its footer has a column that its schema lacks')
  const [repetition, definition] = deepestLevels(child, rest)
  const kind = child.element.repetition_type
  return [repetition + Number(kind === 'REPEATED'), definition + Number(kind !== 'REQUIRED')]
}

export function groupsOf(metadata: FileMetaData, { byteLength }: AsyncBuffer): RowGroup[] {
  const schema = parquetSchema(metadata)
  let end = 0
  const groups = metadata.row_groups.map(({ num_rows, columns: chunks }) => {
    const columns = chunks.map(({ meta_data: column }): Column => {
      const size = Number(column?.total_compressed_size)
      if (!column || !(size >= 0 && startOf(column) + size <= byteLength && column.num_values >= num_rows))
        throw new Error('its footer gives a column a place or a size that it cannot have')
      return { ...column, deepest: deepestLevels(schema, column.path_in_schema) }
    })
    const weights = columns.find((column) => column.path_in_schema[0] === 'weights')
    if (!weights || columns.length !== schema.children.length) throw new Error('its footer lacks a column')
    return { start: end, end: (end += Number(num_rows)), columns, weights }
  })
  return groups.filter((group) => group.end > group.start)
}
