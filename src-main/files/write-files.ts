import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'

/** Into a scratch folder, which it gives back. */
export function writeFiles(
  folder: string,
  files: Iterable<[name: string, data: string | Uint8Array]>,
): string {
  for (const [name, data] of files) {
    mkdirSync(dirname(join(folder, name)), { recursive: true })
    writeFileSync(join(folder, name), data)
  }
  return folder
}
