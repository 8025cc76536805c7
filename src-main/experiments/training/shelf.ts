/** The files that training keeps in the Whetstone folder: frozen values, and where an unfinished training stands. */
import { hash } from 'node:crypto'
import {
  mkdirSync,
  readFileSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  statfsSync,
  writeFileSync,
} from 'node:fs'
import { dirname, join } from 'node:path'
import { deserialize, serialize } from 'node:v8'
import { mlpKey, type Mlp } from '#shared/contest/seeds'
import { sum } from '#shared/contest/statistics'
import { readInto } from '../../files/bytes'
import { sealed, unsealed } from '../../files/digest'

const mostBytes = 16e9
const shareOfDisk = 0.25

/** Reads into one buffer again and again, since fresh megabytes cost more than the reading. A read ends the last's use. */
export function reusingReader(): (path: string) => Buffer {
  let room = Buffer.alloc(0)
  return (path) => {
    const { size } = statSync(path)
    if (room.length <= size) room = Buffer.allocUnsafeSlow(size + 1)
    return readInto(path, room)
  }
}

/** Undefined if it is missing or damaged. Its typed arrays share the one buffer that was read. */
export function readShelved<Value>(
  path: string,
  read: (path: string) => Buffer = readFileSync,
): Value | undefined {
  try {
    const bytes = unsealed(read(path))
    return bytes && deserialize(bytes)
  } catch {
    return undefined
  }
}

/** It appears whole or not at all. What a power cut tears fails its checksum. */
export function shelve(path: string, value: unknown): void {
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(`${path}.${process.pid}`, sealed(serialize(value)))
  renameSync(`${path}.${process.pid}`, path)
}

/** One folder for each set of values, with a file for each MLP. */
export class Shelf {
  private readonly root: string

  constructor(home: string) {
    this.root = join(home, 'training')
  }

  pathOf(folder: string, file: Mlp | string): string {
    return join(this.root, folder, typeof file === 'string' ? file : hash('sha1', mlpKey(file)))
  }

  remove(folder: string): void {
    rmSync(join(this.root, folder), { recursive: true, force: true })
  }

  /** Deletes the oldest other folders until half of the shelf is free. Gives the bytes that `own` may then take. */
  makeRoom(own: readonly string[]): number {
    mkdirSync(this.root, { recursive: true })
    const folders = readdirSync(this.root, { withFileTypes: true })
      .filter((entry) => entry.isDirectory())
      .map(({ name }) => {
        const path = join(this.root, name)
        const sizes = readdirSync(path).map(
          (file) => statSync(join(path, file), { throwIfNoEntry: false })?.size ?? 0,
        )
        return { name, bytes: sum(sizes), changedAt: statSync(path).mtimeMs }
      })
    const { bavail, bsize } = statfsSync(this.root)
    const whole = Math.min(mostBytes, shareOfDisk * (bavail * bsize + sum(folders.map(({ bytes }) => bytes))))
    let taken = 0
    for (const { name, bytes } of folders.sort((a, b) => b.changedAt - a.changedAt)) {
      if (own.includes(name)) continue
      if (taken + bytes > whole / 2) this.remove(name)
      else taken += bytes
    }
    return whole - taken
  }
}
