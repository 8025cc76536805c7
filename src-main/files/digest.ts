import { createHash } from 'node:crypto'
import { existsSync, statSync } from 'node:fs'
import { crc32 } from 'node:zlib'

export function sha256(content: string | Uint8Array): string {
  return createHash('sha256').update(content).digest('hex')
}

/** The name of a network that no seed gives. It is the same in every file and format. */
export function digestOfWeights(layers: readonly Float32Array[]): string {
  return layers
    .reduce((hash, layer) => hash.update(layer), createHash('sha256'))
    .digest('hex')
    .slice(0, 40)
}

/** Changes whenever the file does. No program can set a file's time of change back. */
export function stampOf(path: string): string {
  const { ino, size, mtimeNs, ctimeNs } = statSync(path, { bigint: true })
  return [path, ino, size, mtimeNs, ctimeNs].join(' ')
}

export const stampIfAny = (path: string): string => (existsSync(path) ? stampOf(path) : '')

/** The bytes with a checksum after them, which also covers the key that they are kept under. */
export function sealed(bytes: Uint8Array, key = ''): Buffer {
  const checksum = Buffer.alloc(4)
  checksum.writeUInt32LE(crc32(bytes, crc32(key)))
  return Buffer.concat([bytes, checksum])
}

/** What was sealed, or undefined if it is damaged. */
export function unsealed(stored: Buffer, key = ''): Buffer | undefined {
  const bytes = stored.subarray(0, -4)
  return stored.length >= 4 && stored.readUInt32LE(bytes.length) === crc32(bytes, crc32(key))
    ? bytes
    : undefined
}
