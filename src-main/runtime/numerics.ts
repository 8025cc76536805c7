/**
 * Names the code that computes. A cached value, or a worker's answer, is used only by code of the same name,
 * whatever the version number says. Blocks are no part of it: they reach the cache and the workers as programs.
 */
import { createHash } from 'node:crypto'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'

/** Set in a build, which has no sources to read. */
declare const BUILT_NUMERICS: string | undefined

const folders = [
  'src-main/backends',
  'src-main/runtime/evaluation',
  'src-main/runtime/tasks',
  'src-main/truth',
  'src-shared/array',
  'src-shared/contest',
  'src-shared/maths',
  'src-shared/random',
]

export function digestOfSources(root: string): string {
  const read = (path: string): string => readFileSync(join(root, path), 'utf8').replaceAll('\r', '')
  const { dependencies, devDependencies } = JSON.parse(read('package.json'))
  const digest = createHash('sha256').update(JSON.stringify([dependencies, devDependencies['gpu.js']]))
  for (const folder of folders) {
    const names = readdirSync(join(root, folder), { recursive: true, encoding: 'utf8' })
    for (const name of names.map((name) => name.replaceAll('\\', '/')).sort())
      if (/(?<!\.test)\.ts$/.test(name)) digest.update(read(join(folder, name)))
  }
  return digest.digest('hex').slice(0, 12)
}

let name = typeof BUILT_NUMERICS === 'string' ? BUILT_NUMERICS : undefined

export function numerics(): string {
  return (name ??= digestOfSources(join(import.meta.dirname, '../..')))
}
