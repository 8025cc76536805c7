/** A column's pages, one at a time. Every count is checked, so a damaged page is refused at once. */
import { crc32 } from 'node:zlib'
import { snappyUncompress, type AsyncBuffer } from 'hyparquet'
import { startOf, type Column } from './layout'
import { readPageHeader, type PageHeader } from './page-header'

export interface Page extends PageHeader {
  /** Where its content starts in the file. */
  start: number
}

export interface PageContent {
  /** For each value, how many lists around it it continues. */
  repetition: Uint8Array
  /** How many of the values are not null. */
  present: number
  /** Their places in the dictionary, where they are stored so. */
  places?: Uint32Array
  /** Otherwise, their bytes. */
  bytes: Uint8Array
}

/** A header is short, unless it quotes long text as its column's least and greatest value. */
const headerBytes = { usual: 2 ** 10, most: 2 ** 16 }

export const damaged = ({ path_in_schema: [name] }: Column): Error => new Error(`a page of ${name} is faulty`)

export async function* pagesOf(file: AsyncBuffer, column: Column): AsyncGenerator<Page> {
  const end = startOf(column) + Number(column.total_compressed_size)
  for (let at = startOf(column); at < end;) {
    const headerIn = async (length: number): Promise<PageHeader | undefined> =>
      readPageHeader(await file.slice(at, Math.min(file.byteLength, at + length)))
    const header = (await headerIn(headerBytes.usual)) ?? (await headerIn(headerBytes.most))
    if (!header) throw damaged(column)
    const start = at + header.length
    at = start + header.storedBytes
    const isListed = header.kind === 'dictionary' || column.encodings.includes(header.encoding!)
    const fits =
      header.count <= column.num_values && header.uncompressedBytes <= column.total_uncompressed_size
    if (at > end || !isListed || !fits) throw damaged(column)
    yield { ...header, start }
  }
}

/** Decodes Parquet's mix of repeated and bit-packed runs. Gives whether they were sound, and filled `into`. */
function unpack(bytes: Uint8Array, bits: number, into: Uint8Array | Uint32Array): boolean {
  const mask = 2 ** bits - 1
  const valueAt = (at: number, shift: number): number =>
    (((bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24)) >>> shift) |
      (shift && bytes[at + 4] << (32 - shift))) &
    mask
  for (let at = 0, filled = 0; filled < into.length;) {
    let run = 0
    for (let scale = 1, more = true; more; scale *= 128) {
      run += (bytes[at] & 127) * scale
      more = bytes[at++] > 127
    }
    const isPacked = run % 2 === 1
    const stated = isPacked ? 4 * (run - 1) : run / 2
    const count = Math.min(stated, into.length - filled)
    // Writers pad the last packed run, some of them to hundreds of values.
    if (!(stated - count <= (isPacked ? 1024 : 0))) return false
    if (!isPacked) into.fill(valueAt(at, 0), filled, filled + count)
    else
      for (let index = 0, bit = 0; index < count; index++, bit += bits)
        into[filled + index] = valueAt(at + (bit >>> 3), bit & 7)
    at += Math.ceil(((isPacked ? count : 1) * bits) / 8)
    filled += count
    if (at > bytes.length) return false
  }
  return true
}

export async function contentOf(file: AsyncBuffer, column: Column, page: Page): Promise<PageContent> {
  const expect = (holds: boolean): void => {
    if (!holds) throw damaged(column)
  }
  const stored = new Uint8Array(await file.slice(page.start, page.start + page.storedBytes))
  if (page.checksum !== undefined && page.checksum >>> 0 !== crc32(stored))
    throw new Error(`a page of ${column.path_in_schema[0]} fails its checksum`)
  let bytes: Uint8Array = stored
  const take = (length: number): Uint8Array => {
    const taken = bytes.subarray(0, length)
    bytes = bytes.subarray(length)
    return taken
  }
  const storedLevels = page.levelBytes.map(take)
  const size = page.uncompressedBytes - (stored.length - bytes.length)
  if (column.codec !== 'UNCOMPRESSED' && page.isCompressed && size !== 0)
    snappyUncompress(take(Infinity), (bytes = new Uint8Array(size)))
  if (page.kind === 'dictionary') return { repetition: new Uint8Array(), present: page.count, bytes }

  const [repetition, definition] = column.deepest.map((deepest, which) => {
    const levels = new Uint8Array(page.count)
    if (deepest === 0) return levels
    // A first-version page holds its levels itself, each kind after its length.
    const runs = storedLevels[which] ?? take(Buffer.from(take(4)).readUInt32LE())
    expect(unpack(runs, 32 - Math.clz32(deepest), levels))
    return levels
  })
  let present = 0
  for (let at = 0; at < definition.length; at++) if (definition[at] === column.deepest[1]) present++
  if (!page.encoding?.endsWith('_DICTIONARY')) return { repetition, present, bytes }
  const [[bits], places] = [take(1), new Uint32Array(present)]
  expect(bits <= 32 && unpack(bytes, bits, places))
  return { repetition, present, places, bytes }
}

/** The file for the Parquet reader, which trusts a page's counts and can loop on a damaged one. */
export function withCheckedPages(file: AsyncBuffer, columns: readonly Column[]): AsyncBuffer {
  return {
    byteLength: file.byteLength,
    async slice(start, end = file.byteLength) {
      const bytes = await file.slice(start, end)
      const held: AsyncBuffer = {
        byteLength: end,
        slice: (from, to) => bytes.slice(from - start, to! - start),
      }
      for (const column of columns.filter((column) => startOf(column) >= start && startOf(column) < end))
        for await (const page of pagesOf(held, column)) await contentOf(held, column, page)
      return bytes
    },
  }
}
