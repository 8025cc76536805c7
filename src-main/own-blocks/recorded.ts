// Own blocks as a run recorded them. A pipeline's `code` names their files by hash, and the store holds the text.
import { LRUCache } from 'lru-cache'
import { messageOf, UserError } from '#shared/errors'
import type { Pipeline } from '#shared/pipeline/file'
import { codeKeyOf, pythonFileOf } from '#shared/pipeline/python'
import { PipelineError, type Problem } from '#shared/pipeline/validate'
import { sha256 } from '../files/digest'
import type { Design } from '../runtime/design'
import { pythonIn } from '../runtime/python/estimator'
import { originsOf, readFile } from '../store/files'
import { isTrusted } from './folders'
import { ownBlocks, type OwnCatalogue } from './index'
import { loadBlock, type OwnBlock, type Source } from './load'
import { isCurrent, withPython, type HeldSources, type Home } from './python/bind'

type Hashes = NonNullable<Pipeline['code']>[string]

const hashesOf = ({ texts }: Source): Hashes =>
  Object.fromEntries([...texts].map(([name, text]) => [name, sha256(text)]))

function withCode(pipeline: Pipeline, entries: [string, Hashes][]): Pipeline {
  const { code, ...rest } = pipeline
  return entries.length > 0 ? { ...rest, code: Object.fromEntries(entries) } : rest
}

/** The entries of `code` that a block still uses, and that its files no longer hold. */
function outdated({ code = {}, blocks }: Pipeline, today: OwnCatalogue): [string, Hashes][] {
  return Object.entries(code).filter(([type, hashes]) => {
    const source = today.get(type)?.source
    const isSame = source && Object.entries(hashesOf(source)).every(([name, hash]) => hashes[name] === hash)
    return !isSame && blocks.some((block) => block.type === type)
  })
}

/** The store says where a text came from. A pipeline, which anyone may write, has no say in it. */
function loadRecorded({ home, store }: Home, type: string, hashes: Hashes): OwnBlock {
  const origins = originsOf(store, hashes)
  if (origins.length === 0)
    throw new UserError(
      `It asks for an earlier version of "${type}", which no run here has recorded. Remove "code" from the pipeline to use the block's file as it is.`,
    )
  const folder = origins.find((origin) => isTrusted(home, origin))
  if (folder === undefined)
    throw new UserError(
      `Its recorded source came from ${origins[0]}, which is not a trusted folder, so it is not run. \`whetstone trust\` can add the folder.`,
    )
  return loadBlock(type, folder, (name) => readFile(store, { name, hash: hashes[name] ?? '' }).toString())
}

/** Traces are cached by catalogue. Today's is made anew whenever a file or the trusted folders change. */
const recent = new LRUCache<string, { today: OwnCatalogue; catalogue: OwnCatalogue }>({ max: 8 })

function withRecorded(place: Home, today: OwnCatalogue, pipeline: Pipeline): OwnCatalogue {
  const wanted = outdated(pipeline, today)
  if (wanted.length === 0) return today
  const key = JSON.stringify(wanted)
  if (recent.get(key)?.today !== today) {
    const catalogue = new Map(today)
    for (const [type, hashes] of wanted) {
      try {
        catalogue.set(type, loadRecorded(place, type, hashes))
      } catch (error) {
        const { id } = pipeline.blocks.find((block) => block.type === type)!
        throw new PipelineError({ block: id, message: messageOf(error) })
      }
    }
    recent.set(key, { today, catalogue })
  }
  return recent.get(key)!.catalogue
}

/** The blocks that a pipeline means: today's, but for those whose `code` it names. */
export function catalogueFor(
  place: Home,
  pipeline: Pipeline,
  today = ownBlocks(place.home).catalogue,
  held?: HeldSources,
): OwnCatalogue {
  return withPython(place, withRecorded(place, today, pipeline), pipeline, held)
}

/** The design's pipeline with `code` for each own block and Python estimator, and the files that this names. */
export function recordCode(
  { pipeline, program }: Design,
  catalogue: OwnCatalogue,
): { pipeline: Pipeline; files: { folder: string; name: string; data: Uint8Array }[] } {
  const ofBlocks = [...catalogue].flatMap(([key, { source }]) => {
    if (!source || !pipeline.blocks.some(({ type }) => type === key)) return []
    const files = [...source.texts].map(([name, text]) => [name, Buffer.from(text)] as const)
    return [{ key, folder: source.folder, hashes: hashesOf(source), files }]
  })
  const ofPython = pythonIn(program).map(({ block, supplier: { source } }) => ({
    ...source,
    key: codeKeyOf(pipeline.blocks.find(({ id }) => id === block)!),
  }))
  const sources = [...ofBlocks, ...ofPython]
  return {
    pipeline: withCode(
      pipeline,
      sources.map(({ key, hashes }) => [key, hashes]),
    ),
    files: sources.flatMap(({ folder, files }) => [...files].map(([name, data]) => ({ folder, name, data }))),
  }
}

/** Without the `code` that the blocks' files still hold, so that it follows their next edit. */
export function followingFiles(pipeline: Pipeline, home: string): Pipeline {
  const python = pipeline.blocks.flatMap((block): [string, Hashes][] => {
    const [file, hashes] = [pythonFileOf(block), pipeline.code?.[codeKeyOf(block)]]
    return file !== undefined && hashes && !isCurrent(file, hashes) ? [[codeKeyOf(block), hashes]] : []
  })
  return withCode(pipeline, [...outdated(pipeline, ownBlocks(home).catalogue), ...python])
}

/** A reminder on each block that an edit to its file would not reach. */
export function recordedBlocks(pipeline: Pipeline, home: string): Problem[] {
  const { code = {} } = followingFiles(pipeline, home)
  return pipeline.blocks
    .filter((block) => Object.hasOwn(code, codeKeyOf(block)))
    .map(({ id }) => ({
      block: id,
      message: 'It is as a run recorded it, and not as its file is now.',
      harmless: true,
    }))
}
