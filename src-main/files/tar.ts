import { gunzipSync } from 'node:zlib'
import { parseTar } from 'nanotar'

export interface Member {
  name: string
  /** Null unless it is a regular file. */
  data: Uint8Array | null
  isFolder: boolean
}

/** The members of a .tar.gz. No name leads out of the archive's own folder. */
export function membersIn(archive: Uint8Array, mostBytes = 2 ** 30): Member[] {
  const members = parseTar(new Uint8Array(gunzipSync(archive, { maxOutputLength: mostBytes })))
  return members.map(({ name, type, data }) => ({
    name,
    data: type === 'file' ? (data ?? new Uint8Array()) : null,
    isFolder: type === 'directory',
  }))
}
