/** NumPy's .npz: a zip of .npy files, each a short header and then the values. */
import { appendFileSync, createReadStream, createWriteStream } from 'node:fs'
import { mkdtemp, rename, rm } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import { Readable } from 'node:stream'
import { pipeline } from 'node:stream/promises'
import { crc32 } from 'node:zlib'
import { zipSync } from 'fflate'
import { dump, parse, type DType } from 'npyjs'
import type { Entry, ZipFile } from 'yauzl'
import { bytesOf, countOf, reading, roomFor, withAxesReversed, type StoredArray, type Values } from './arrays'

/** In C order. A Uint8Array is written as bool. */
export interface ArrayValue {
  shape: readonly number[]
  data: Values
}

const codes: Record<string, DType> = {
  Float32Array: 'f4',
  Float64Array: 'f8',
  BigInt64Array: 'i8',
  Uint8Array: 'b1',
}
const dtypes: Record<string, string> = {
  f2: 'float16',
  f4: 'float32',
  f8: 'float64',
  i8: 'int64',
  b1: 'bool',
}
/** Fixed, so that equal arrays give equal bytes. */
const mtime = new Date('2000-01-01T00:00')
/** A header takes 128 bytes or so, and ends at a multiple of 8. */
const headBytes = 1024

const kindOf = ({ shape, data }: ArrayValue): string => `${data[Symbol.toStringTag]} ${shape}`

function headerOf({ shape, data }: ArrayValue): Buffer {
  return Buffer.from(dump(new Uint8Array(), [...shape], { dtype: codes[data[Symbol.toStringTag]] }))
}

/** A whole file, in memory. */
export function npzBytes(arrays: Record<string, ArrayValue>): Uint8Array {
  const members = Object.entries(arrays).map(([name, array]) => [
    `${name}.npy`,
    Buffer.concat([headerOf(array), bytesOf(array.data)]),
  ])
  return zipSync(Object.fromEntries(members), { mtime })
}

/** Adds one entry along the first axis of an array, whose entries all have one shape and type. */
export type AppendRow = (name: string, row: ArrayValue) => void

/**
 * Writes a file of any size, holding one row at a time. A zip keeps each array in one piece, so rows wait in a folder
 * beside `path`. The file appears once `fill` is done, and nothing is left if it fails or is stopped.
 */
export async function writeNpz(
  path: string,
  fill: (append: AppendRow) => void | Promise<void>,
  signal?: AbortSignal,
): Promise<void> {
  const aside = await mkdtemp(join(dirname(path), `.${basename(path)}-`))
  const spools = new Map<string, { file: string; first: ArrayValue; rows: number }>()
  try {
    await fill((name, row) => {
      const spool = spools.get(name) ?? { file: join(aside, String(spools.size)), first: row, rows: 0 }
      if (row.data.length !== countOf(row.shape) || kindOf(row) !== kindOf(spool.first))
        throw new Error(`A row of "${name}" has the wrong shape or type.`)
      appendFileSync(spool.file, bytesOf(row.data))
      spools.set(name, { ...spool, rows: spool.rows + 1 })
    })
    const zip = new (await import('yazl')).ZipFile()
    const output = (zip.outputStream as Readable).setMaxListeners(0)
    for (const [name, { file, first, rows }] of spools) {
      const header = headerOf({ ...first, shape: [rows, ...first.shape] })
      const content = async function* (): AsyncGenerator<Buffer> {
        yield header
        yield* createReadStream(file, { highWaterMark: 2 ** 20 })
        await rm(file)
      }
      const stream = Readable.from(content(), { objectMode: false })
      stream.on('error', (error) => output.destroy(error))
      output.on('close', () => stream.destroy())
      const size = header.length + rows * first.data.byteLength
      zip.addReadStream(stream, `${name}.npy`, { mtime, size, compress: false })
    }
    zip.end()
    await pipeline(output, createWriteStream(join(aside, 'whole')), { signal })
    await rename(join(aside, 'whole'), path)
  } finally {
    await rm(aside, { recursive: true, force: true })
  }
}

/** Fills `room` from the stream, and leaves the rest. */
async function fillFrom(stream: AsyncIterable<Buffer>, room: Uint8Array): Promise<void> {
  let filled = 0
  for await (const chunk of stream) if ((filled += chunk.copy(room, filled)) === room.length) break
}

function valuesOf(file: Uint8Array<ArrayBuffer>): Values {
  const { data, dtype } = parse(file.buffer)
  return dtype === 'b1' ? Uint8Array.from(data as Uint8Array) : (data as Values)
}

async function arrayOf(zip: ZipFile, entry: Entry): Promise<StoredArray> {
  const { fileName, uncompressedSize: size } = entry
  const name = fileName.replace(/\.npy$/, '')
  const head = Buffer.alloc(Math.min(size, headBytes))
  await fillFrom(await zip.openReadStreamPromise(entry), head)
  const header = head.subarray(0, head.indexOf('\n', 10) + 1)
  let about: ReturnType<typeof parse>
  try {
    about = parse(new Uint8Array(header).buffer)
  } catch {
    throw new Error(`"${name}" is not a plain, little-endian array of numbers`)
  }
  const { shape, dtype: code, fortranOrder } = about
  const expect = (holds: boolean): void => {
    if (!holds) throw new Error(`"${name}" is damaged. Copy or save the file again`)
  }
  const checkReadable = (): void => {
    if (!dtypes[code]) throw new Error(`"${name}" is not one of ${Object.values(dtypes).join(', ')}`)
    expect(size === header.length + countOf(shape) * Number(code.slice(1)))
  }

  async function read(): Promise<Values> {
    checkReadable()
    const file = roomFor(name, size)
    await fillFrom(await zip.openReadStreamPromise(entry), file)
    expect(crc32(file) === entry.crc32)
    return fortranOrder ? withAxesReversed(valuesOf(file), shape.toReversed()) : valuesOf(file)
  }

  async function readRow(index: number): Promise<Values> {
    checkReadable()
    const length = (size - header.length) / shape[0]
    const file = roomFor(name, header.length + length)
    file.set(header)
    const start = header.length + index * length
    const stream = await zip.openReadStreamPromise(entry, { start, end: start + length })
    await fillFrom(stream, file.subarray(header.length))
    return valuesOf(file)
  }

  async function verify(): Promise<void> {
    let checksum = 0
    for await (const chunk of await zip.openReadStreamPromise(entry)) checksum = crc32(chunk, checksum)
    expect(checksum === entry.crc32)
  }

  const isSeekable = entry.compressionMethod === 0 && !fortranOrder
  return { name, shape, dtype: dtypes[code] ?? code, read, verify, ...(isSeekable && { readRow }) }
}

/** Opens a file of `numpy.savez` or `savez_compressed`, or its bytes, for as long as `work` takes. */
export function withNpz<Result>(
  source: string | Uint8Array,
  work: (arrays: StoredArray[]) => Result | Promise<Result>,
  name = typeof source === 'string' ? source : 'the .npz',
): Promise<Result> {
  return reading(name, async () => {
    const { openPromise, fromBufferPromise } = await import('yauzl')
    const options = { autoClose: false }
    const opening =
      typeof source === 'string' ? openPromise(source, options) : fromBufferPromise(bytesOf(source), options)
    const zip = await opening.catch((error: NodeJS.ErrnoException) => {
      throw error.code ? error : new Error('it is cut short, or was not written by numpy.savez')
    })
    try {
      const arrays: StoredArray[] = []
      for await (const entry of zip.eachEntry()) arrays.push(await arrayOf(zip, entry))
      return await work(arrays)
    } finally {
      zip.close()
    }
  })
}
