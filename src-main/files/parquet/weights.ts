/**
 * The weights column, decoded straight into matrices. The Parquet reader gives nested lists of numbers, and a whole
 * row group at once, which can be gigabytes.
 */
import type { AsyncBuffer } from 'hyparquet'
import type { Shape } from '#shared/contest/rounds'
import type { Column, RowGroup } from './layout'
import { contentOf, damaged, pagesOf, type Page, type PageContent } from './pages'
import { withAxesReversed } from '../arrays'

type Floats = Float32Array | Float64Array

/** A value repeats at level 3, or at 2, 1 or 0 where it opens a row of a matrix, a layer or an MLP. */
export function repetitionLevels({ width, depth }: Shape): Uint8Array {
  const levels = new Uint8Array(depth * width * width).fill(3)
  for (let row = 0; row < depth * width; row++)
    levels[row * width] = row === 0 ? 0 : row % width === 0 ? 1 : 2
  return levels
}

function floatsOf(
  column: Column,
  page: Page,
  { bytes, places, present }: PageContent,
  dictionary?: Floats,
): Floats {
  if (present < page.count) throw new Error('weights holds a value that is not a finite number')
  if (places) {
    const values = new Float32Array(present)
    for (let at = 0; at < present; at++) values[at] = dictionary![places[at]]
    return values
  }
  const Values = column.type === 'DOUBLE' ? Float64Array : Float32Array
  const size = Values.BYTES_PER_ELEMENT
  if (bytes.length < size * present) throw damaged(column)
  const own = bytes.slice(0, size * present)
  return new Values(
    (page.encoding === 'BYTE_STREAM_SPLIT' ? withAxesReversed(own, [size, present]) : own).buffer,
  )
}

/** The weights of each row of the group from `firstRow` on, as [depth][in][out]. Earlier pages are not read. */
export async function* weightRows(
  file: AsyncBuffer,
  { weights: column, start, end }: RowGroup,
  shape: Shape,
  firstRow: number,
): AsyncGenerator<Float32Array> {
  const misshapen = new Error('weights does not have the width and depth that the metadata states')
  const size = shape.depth * shape.width ** 2
  if (column.type !== 'FLOAT' && column.type !== 'DOUBLE') throw new Error('weights does not hold floats')
  if (Number(column.num_values) !== size * (end - start)) throw misshapen
  const levels = repetitionLevels(shape)
  let dictionary: Floats | undefined
  let [row, filled, toSkip] = [new Float32Array(size), 0, size * (firstRow - start)]
  for await (const page of pagesOf(file, column)) {
    if (page.kind === 'dictionary') {
      dictionary = floatsOf(column, page, await contentOf(file, column, page))
    } else if (toSkip >= page.count) {
      toSkip -= page.count
    } else {
      const content = await contentOf(file, column, page)
      if (content.places && !dictionary) throw damaged(column)
      const values = floatsOf(column, page, content, dictionary)
      for (let at = toSkip; at < page.count;) {
        const count = Math.min(page.count - at, size - filled)
        if (
          Buffer.compare(content.repetition.subarray(at, at + count), levels.subarray(filled, filled + count))
        )
          throw misshapen
        row.set(values.subarray(at, (at += count)), filled)
        if ((filled += count) < size) continue
        yield row
        ;[row, filled] = [new Float32Array(size), 0]
      }
      toSkip = 0
    }
  }
  throw damaged(column)
}
