/** The `python-estimator` block with its files at hand. Tracing reads them, and never runs them. */
import { basename } from 'node:path'
import { LRUCache } from 'lru-cache'
import { pythonEstimator } from '#shared/blocks/network/python-estimator'
import { explained, messageOf, UserError } from '#shared/errors'
import { suppliedInput } from '#shared/meter/measured'
import type { Pipeline } from '#shared/pipeline/file'
import { codeKeyOf, PYTHON_BLOCK, pythonFileOf } from '#shared/pipeline/python'
import type { ValueCache } from '../../runtime/evaluation/cache'
import type { PythonEstimator, PythonSource } from '../../runtime/python/estimator'
import { measurementsOf } from '../../runtime/python/readings'
import { originsOf, readFile } from '../../store/files'
import type { Store } from '../../store/store'
import { isTrusted } from '../folders'
import type { OwnCatalogue } from '../index'
import { readSource, realPath, sourceOf } from './source'

export interface Home {
  home: string
  store: Store
  /** Without it, no bill counts as measured. */
  cache?: ValueCache
}

type Hashes = PythonSource['hashes']

/** What the user has named on the command line or picked in a dialog, for as long as the engine lives. */
const named = new WeakMap<Store, Set<string>>()

/** Only for a path that comes from the user, and never for one that a pipeline holds. */
export function allowPython({ store }: Home, file: string): PythonSource {
  const source = readSource(file)
  named.set(store, (named.get(store) ?? new Set<string>()).add(`${source.path}\0${source.folder}`))
  return source
}

const mayRun = ({ home, store }: Home, path: string, folder: string): boolean =>
  named.get(store)?.has(`${path}\0${folder}`) || isTrusted(home, folder)

/** Why it may not run. */
export function refusalOf(place: Home, { path, folder }: PythonSource): string | undefined {
  if (mayRun(place, path, folder)) return undefined
  return `${basename(path)} would run as you, and ${folder} is not a trusted folder. To trust it: whetstone trust ${folder}`
}

/** Whether a file still holds what a run recorded. */
export function isCurrent(file: string, hashes: Hashes): boolean {
  try {
    const now = Object.entries(readSource(file).hashes)
    return now.length === Object.keys(hashes).length && now.every(([name, hash]) => hashes[name] === hash)
  } catch {
    return false
  }
}

const stored = new LRUCache<string, PythonSource>({ max: 4 })

/** The store says where the files came from. A pipeline, which anyone may write, has no say in it. */
function recordedSource(place: Home, file: string, hashes: Hashes): PythonSource {
  const path = realPath(file)
  const origins = originsOf(place.store, hashes)
  const folder = origins.find((origin) => mayRun(place, path, origin)) ?? origins.at(0)
  if (folder === undefined)
    throw new UserError(
      `It asks for an earlier version of ${path}, which no run here has recorded. Remove "code" from the pipeline to use the file as it is.`,
    )
  const key = JSON.stringify([path, folder, hashes])
  const read = ([name, hash]: [string, string]): [string, Buffer] => [
    name,
    readFile(place.store, { name, hash }),
  ]
  if (!stored.has(key)) stored.set(key, sourceOf(path, folder, Object.entries(hashes).map(read)))
  return stored.get(key)!
}

/** By `file` and version, what a job read first, so that saving a file meanwhile changes nothing in it. */
export type HeldSources = Map<string, PythonSource | UserError>

/** By `file`, each block's source, or why there is none. */
export function sourcesOf(place: Home, pipeline: Pipeline, held: HeldSources = new Map()): HeldSources {
  const sources: HeldSources = new Map()
  for (const block of pipeline.blocks) {
    const file = pythonFileOf(block)
    if (file === undefined) continue
    const hashes = pipeline.code?.[codeKeyOf(block)]
    const key = JSON.stringify([file, hashes])
    try {
      if (!held.has(key))
        held.set(
          key,
          hashes && !isCurrent(file, hashes) ? recordedSource(place, file, hashes) : readSource(file),
        )
    } catch (error) {
      held.set(key, new UserError(messageOf(explained(error, place.home))))
    }
    sources.set(file, held.get(key)!)
  }
  return sources
}

/** Traces are cached by catalogue. */
const recent = new LRUCache<string, { others: OwnCatalogue; store: Store; catalogue: OwnCatalogue }>({
  max: 8,
})

export function withPython(
  place: Home,
  others: OwnCatalogue,
  pipeline: Pipeline,
  held?: HeldSources,
): OwnCatalogue {
  const sources = sourcesOf(place, pipeline, held)
  if (sources.size === 0) return others
  const key = JSON.stringify(
    [...sources].map(([file, source]) =>
      source instanceof Error ? [file, source.message] : [file, source.path, source.folder, source.digest],
    ),
  )
  const known = recent.get(key)
  if (known?.others === others && known.store === place.store) return known.catalogue
  const block = pythonEstimator((file, round) => {
    const source = sources.get(file)!
    if (source instanceof Error) throw source
    const estimator: PythonEstimator = {
      source,
      round,
      refusal: () => refusalOf(place, source),
      spent: () => Object.values(measurementsOf(place.cache, estimator).spent),
      failure: () => measurementsOf(place.cache, estimator).failure,
    }
    return suppliedInput(`python ${source.digest}`, [round.depth, round.width], estimator)
  })
  const catalogue = new Map(others).set(PYTHON_BLOCK, block)
  recent.set(key, { others, store: place.store, catalogue })
  return catalogue
}
