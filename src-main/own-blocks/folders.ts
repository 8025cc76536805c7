// Which folders may hold blocks. A block is code, so only the user adds one, by a command or a native dialog.
import { existsSync, mkdirSync, readdirSync, realpathSync, statSync } from 'node:fs'
import { join, resolve } from 'node:path'
import writeFileAtomic from 'write-file-atomic'
import { UserError } from '#shared/errors'
import { readTextFile } from '../files/text-file'

export const BLOCK_SUFFIX = '.block.ts'

const listFile = (home: string): string => join(home, 'trusted-folders.txt')

/** Always trusted, as it is in the user's own Whetstone folder. */
export const homeBlockFolder = (home: string): string => join(home, 'blocks')

function addedFolders(home: string): string[] {
  if (!existsSync(listFile(home))) return []
  return readTextFile(listFile(home), 2 ** 20)
    .split(/\r?\n/)
    .filter(Boolean)
}

/** The home's own comes first. */
export function trustedFolders(home: string): string[] {
  return [...new Set([homeBlockFolder(home), ...addedFolders(home)].map(canonical))]
}

/** The paths of a folder's blocks, and of the files that they may import. */
export function sourcesIn(folder: string): string[] {
  if (!isFolder(folder)) return []
  return readdirSync(folder)
    .filter((name) => name.endsWith('.ts') && !name.startsWith('.'))
    .map((name) => join(folder, name))
}

export function isTrusted(home: string, folder: string): boolean {
  return trustedFolders(home).includes(canonical(folder))
}

export function trust(home: string, folder: string): void {
  if (!isFolder(folder)) throw new UserError(`${folder} is not a folder.`)
  if (/[\r\n]/.test(canonical(folder)))
    throw new UserError('A trusted folder cannot have a line break in its path.')
  if (!isTrusted(home, folder)) saveFolders(home, [...addedFolders(home), canonical(folder)])
}

export function distrust(home: string, folder: string): void {
  const added = addedFolders(home)
  const kept = added.filter((other) => canonical(other) !== canonical(folder))
  if (kept.length === added.length) throw new UserError(`${folder} is not among the folders that you added.`)
  saveFolders(home, kept)
}

function isFolder(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false
}

function canonical(folder: string): string {
  return existsSync(folder) ? realpathSync(folder) : resolve(folder)
}

function saveFolders(home: string, folders: string[]): void {
  mkdirSync(home, { recursive: true })
  writeFileAtomic.sync(listFile(home), folders.map((folder) => `${folder}\n`).join(''))
}
