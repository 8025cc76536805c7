/** How the files that made some runs differ, as patches from the first run's. */
import { join } from 'node:path'
import { formatPatch, OMIT_HEADERS, structuredPatch } from 'diff'
import type { SourceChange } from '#shared/api/experiments'
import { filesOfRun, readFile, type RunFile } from '../store/files'
import type { Store } from '../store/store'

/** Past this, a patch takes too long to find, and nobody would read it. */
const mostEditedLines = 2000

/** By name, so that a folder may move or be copied. Only a name that a run has twice keeps its folder. */
function byName(files: readonly RunFile[]): Map<string, RunFile> {
  const isShared = (file: RunFile): boolean =>
    files.some((other) => other !== file && other.name === file.name)
  return new Map(files.map((file) => [isShared(file) ? join(file.folder, file.name) : file.name, file]))
}

/** Versions of an estimator are often kept as v1.py and v2.py. The one file that each run alone has is the same file. */
function withRenamed(before: Map<string, RunFile>, after: Map<string, RunFile>): Map<string, RunFile> {
  const onlyIn = (one: typeof before, other: typeof before): string[] =>
    [...one.keys()].filter((name) => name.endsWith('.py') && !other.has(name))
  const [gone, added] = [onlyIn(before, after), onlyIn(after, before)]
  if (gone.length !== 1 || added.length !== 1) return after
  return new Map([...after].map(([name, file]) => [name === added[0] ? gone[0] : name, file]))
}

function patchOf(store: Store, before: RunFile | undefined, after: RunFile | undefined): string | null {
  const texts = [before, after].map((file) => (file ? readFile(store, file).toString() : ''))
  if (texts.some((text) => text.includes('\0'))) return null
  const options = { context: 3, stripTrailingCr: true, maxEditLength: mostEditedLines }
  const patch = structuredPatch('', '', texts[0], texts[1], undefined, undefined, options)
  return patch ? formatPatch(patch, OMIT_HEADERS).trimEnd() : null
}

/** A run with no files, such as an older one, has nothing to set beside another's. */
export function sourceChanges(store: Store, [baselineId, ...runIds]: readonly number[]): SourceChange[] {
  const before = byName(filesOfRun(store, baselineId))
  return runIds.flatMap((runId) => {
    const after = withRenamed(before, byName(filesOfRun(store, runId)))
    if (before.size === 0 || after.size === 0) return []
    return [...new Set([...before.keys(), ...after.keys()])]
      .filter((file) => before.get(file)?.hash !== after.get(file)?.hash)
      .map((name) => {
        const [was, is] = [before.get(name), after.get(name)]
        const file = was && is && was.name !== is.name ? `${was.name} → ${is.name}` : name
        return { runId, file, patch: patchOf(store, was, is) }
      })
      .filter(({ patch }) => patch !== '')
  })
}
