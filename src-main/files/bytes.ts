import { closeSync, openSync, readSync } from 'node:fs'
import { formatBytes } from '#shared/format'

/** The limit is on what is read, since a pipe has no size. */
export const readUpTo = (path: string, maxBytes: number): Buffer =>
  readInto(path, Buffer.allocUnsafe(maxBytes + 1))

/** The file must be shorter than `bytes`. */
export function readInto(path: string, bytes: Buffer): Buffer {
  const maxBytes = bytes.length - 1
  const file = openSync(path, 'r')
  try {
    for (let length = 0; length <= maxBytes;) {
      const count = readSync(file, bytes, length, bytes.length - length, null)
      if (count === 0) return bytes.subarray(0, length)
      length += count
    }
    throw new Error(`it is larger than the limit of ${formatBytes(maxBytes)}`)
  } finally {
    closeSync(file)
  }
}
