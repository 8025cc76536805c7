// Which folders may hold blocks. A block is code, so nothing but the user's own command adds to the list.
import { existsSync, mkdirSync, realpathSync, statSync } from 'node:fs'
import { join, resolve } from 'node:path'
import writeFileAtomic from 'write-file-atomic'
import { UserError } from '#shared/errors'
import { readTextFile } from '../text-file'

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

export function trustedFolders(home: string): string[] {
  return [...new Set([homeBlockFolder(home), ...addedFolders(home)].map(canonical))]
}

export function isTrusted(home: string, folder: string): boolean {
  return trustedFolders(home).includes(canonical(folder))
}

export function trust(home: string, folder: string): void {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    throw new UserError(`${folder} is not a folder.`)
  if (/[\r\n]/.test(canonical(folder)))
    throw new UserError('A trusted folder cannot have a line break in its path.')
  if (!isTrusted(home, folder)) saveFolders(home, [...addedFolders(home), canonical(folder)])
}

export function distrust(home: string, folder: string): void {
  const added = addedFolders(home)
  const kept = added.filter((other) => canonical(other) !== canonical(folder))
  if (kept.length === added.length) throw new UserError(`${folder} was not added with \`whetstone trust\`.`)
  saveFolders(home, kept)
}

function canonical(folder: string): string {
  return existsSync(folder) ? realpathSync(folder) : resolve(folder)
}

function saveFolders(home: string, folders: string[]): void {
  mkdirSync(home, { recursive: true })
  writeFileAtomic.sync(listFile(home), folders.map((folder) => `${folder}\n`).join(''))
}
