/** An estimator's files as they were at one moment: a lone .py with what it needs, a folder, or an archive. */
import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs'
import { basename, dirname, join, posix } from 'node:path'
import { LRUCache } from 'lru-cache'
import { z } from 'zod'
import { messageOf, UserError } from '#shared/errors'
import { formatBytes } from '#shared/format'
import { ESTIMATOR_FILE, isPythonName, MANIFEST_FILE } from '#shared/pipeline/python'
import { sha256, stampIfAny } from '../../files/digest'
import { membersIn } from '../../files/tar'
import { absolutePath } from '../../files/user-paths'
import type { PythonSource } from '../../runtime/python/estimator'
import { gatherAround, gatherFolder, sourceLimits, type Gathered } from './gather'

const manifestSchema = z.object({ entrypoint: z.object({ module: z.string(), class: z.string().nullish() }) })

/** A manifest that cannot be read is `check`'s to report. The files may still be scored. */
function entrypointIn(
  manifest: Buffer | undefined,
): z.output<typeof manifestSchema>['entrypoint'] | undefined {
  try {
    return manifestSchema.parse(JSON.parse(String(manifest))).entrypoint
  } catch {
    return undefined
  }
}

export function sourceOf(
  path: string,
  folder: string,
  unsorted: Iterable<[name: string, data: Buffer]>,
  neededAt: Gathered['neededAt'] = new Map(),
): PythonSource {
  const files = new Map([...unsorted].sort(([a], [b]) => (a < b ? -1 : 1)))
  const isLone = /\.py$/i.test(path) && path !== folder
  const named = isLone ? undefined : entrypointIn(files.get(MANIFEST_FILE))
  const entry = isLone ? basename(path) : named ? `${named.module}.py` : ESTIMATOR_FILE
  if (!entry.endsWith('.py'))
    throw new UserError(`Rename ${path} to end in a lower-case .py, as Python needs.`)
  if (!files.has(entry)) {
    const deeper = [...files.keys()].find((name) => name.endsWith(`/${entry}`))
    throw new UserError(`${path} has no ${entry}${deeper ? ` at its top, only ${deeper}` : ''}.`)
  }
  const hashes = Object.fromEntries([...files].map(([name, data]) => [name, sha256(data)]))
  const digest = sha256(JSON.stringify([entry, hashes]))
  return { path, folder, files, neededAt, isLone, entry, className: named?.class ?? null, hashes, digest }
}

function gatherArchive(path: string): Gathered {
  try {
    if (statSync(path).size > sourceLimits.bytes)
      throw new Error(`it is over ${formatBytes(sourceLimits.bytes)}`)
    const files = membersIn(readFileSync(path), sourceLimits.bytes).flatMap(
      ({ name, data }): [string, Buffer][] => (data ? [[posix.normalize(name), Buffer.from(data)]] : []),
    )
    if (files.length > sourceLimits.files) throw new Error(`it has over ${sourceLimits.files} files`)
    return { files: new Map(files), consulted: [], neededAt: new Map() }
  } catch (error) {
    throw new UserError(`Cannot read ${path} as a .tar.gz: ${messageOf(error)}.`)
  }
}

/** Changes whenever one of the files or folders does. */
function stampsOf(paths: readonly string[]): string {
  return paths.map(stampIfAny).join()
}

interface Reading {
  source: PythonSource
  paths: string[]
  stamps: string
}

const recent = new LRUCache<string, Reading>({ max: 8 })
/** The window follows these, whether or not they could be read. */
const followed = new LRUCache<string, string[]>({ max: 8 })

export const followedStamps = (): string => stampsOf([...followed.values()].flat().sort())

/** Past any link, so that trust goes by where a file really is. */
export function realPath(file: string): string {
  const path = absolutePath(file)
  return existsSync(path) ? realpathSync(path) : path
}

/** The same object for as long as no file changes. */
export function readSource(file: string): PythonSource {
  const path = realPath(file)
  const known = recent.get(path)
  followed.set(path, known?.paths ?? [path, join(path, ESTIMATOR_FILE)].slice(0, isPythonName(path) ? 1 : 2))
  if (known && known.stamps === stampsOf(known.paths)) return known.source

  const kind = statSync(path, { throwIfNoEntry: false })
  if (!kind) throw new UserError(`There is no file ${path}.`)
  const folder = kind.isDirectory() ? path : dirname(path)
  if (kind.isDirectory() ? !existsSync(join(path, ESTIMATOR_FILE)) : !kind.isFile() || !isPythonName(path))
    throw new UserError(`${path} is not a .py file, a .tar.gz, or a folder with an ${ESTIMATOR_FILE}.`)
  const isArchive = kind.isFile() && !/\.py$/i.test(path)
  const { files, consulted, neededAt } = isArchive
    ? gatherArchive(path)
    : kind.isFile()
      ? gatherAround(folder, basename(path))
      : gatherFolder(folder)
  const paths = isArchive ? [path] : [...consulted, ...[...files.keys()].map((name) => join(folder, name))]
  const read = sourceOf(path, folder, files, neededAt)
  const source = read.digest === known?.source.digest ? known.source : read
  recent.set(path, { source, paths, stamps: stampsOf(paths) })
  followed.set(path, paths)
  return source
}
