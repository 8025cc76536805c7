// The catalogue of built-in blocks and the user's own, loaded again whenever one of their files changes.
import { statSync } from 'node:fs'
import { basename, dirname } from 'node:path'
import { builtInBlocks } from '#shared/blocks/index'
import type { Block } from '#shared/blocks/define'
import { messageOf, UserError } from '#shared/errors'
import { homeFolder } from '../store/store'
import { BLOCK_SUFFIX, sourcesIn, trustedFolders } from './folders'
import { loadBlock, type OwnBlock } from './load'
import { followedStamps } from './python/source'

const POLL_MS = 400

export type OwnCatalogue = ReadonlyMap<string, OwnBlock>

export interface OwnBlocks {
  catalogue: OwnCatalogue
  /** One sentence for each file that did not load, starting with its path and line. */
  faults: string[]
}

let latest: (OwnBlocks & { version: string }) | undefined

const lent = new Map<string, Block>()

/** Adds blocks that this process has defined itself, as a script does. They have no source to record. */
export function lendBlocks(blocks: readonly Block[]): void {
  for (const block of blocks) {
    const type = block?.declaration?.type
    if (!type) throw new UserError('Each of `blocks` must come from defineBlock({ … }).')
    if (builtInBlocks.has(type)) throw new UserError(`"${type}" is a built-in block. Choose another type.`)
    lent.set(type, block)
    latest = undefined
  }
}

/** The same object for as long as no file changes. */
export function ownBlocks(home = homeFolder()): OwnBlocks {
  const { paths, version } = sourceFiles(home)
  if (latest?.version !== version) latest = { ...loadAll(paths, latest?.catalogue), version }
  return latest
}

/** Polls, which also sees editors that save by renaming and folders that appear later. Gives the stop function. */
function poll(read: () => string, onChange: () => void): () => void {
  const currentVersion = (): string => {
    try {
      return read()
    } catch (error) {
      return messageOf(error) // The next call that needs the files reports it.
    }
  }
  let seen = currentVersion()
  const timer = setInterval(() => {
    const before = seen
    seen = currentVersion()
    if (seen !== before) onChange()
  }, POLL_MS).unref()
  return () => clearInterval(timer)
}

export const watchOwnBlocks = (home: string, onChange: () => void): (() => void) =>
  poll(() => sourceFiles(home).version, onChange)

export const watchPython = (onChange: () => void): (() => void) => poll(followedStamps, onChange)

function sourceFiles(home: string): { paths: string[]; version: string } {
  const folders = trustedFolders(home)
  const files = folders.flatMap(sourcesIn)
  const stamps = files.map((path) => {
    const { ctimeMs, size } = statSync(path, { throwIfNoEntry: false }) ?? {}
    return [path, ctimeMs, size]
  })
  return {
    paths: files.filter((path) => path.endsWith(BLOCK_SUFFIX)),
    version: JSON.stringify([folders, stamps]),
  }
}

function loadAll(paths: string[], earlier: OwnCatalogue | undefined): OwnBlocks {
  const catalogue = new Map<string, OwnBlock>([...builtInBlocks, ...lent])
  const faults: string[] = []
  for (const path of paths) {
    const type = basename(path, BLOCK_SUFFIX)
    if (catalogue.has(type)) {
      faults.push(`${path}: there is already a block of type "${type}". Rename the file.`)
      continue
    }
    try {
      catalogue.set(type, loadBlock(type, dirname(path)))
    } catch (error) {
      faults.push(messageOf(error))
      const lastGood = earlier?.get(type)
      if (lastGood) catalogue.set(type, failing(lastGood, error))
    }
  }
  return { catalogue, faults }
}

/** Keeps a half-edited block on the canvas with its wires, but never runs its old code. */
function failing({ declaration, schema }: Block, error: unknown): Block {
  return {
    declaration,
    schema,
    arrays: {},
    body: () => {
      throw error
    },
  }
}
