/**
 * A dataset on the Hugging Face Hub. Each byte range is kept once it has arrived, so a dropped download
 * resumes, and a dataset that was opened once opens again offline.
 */
import { createHash } from 'node:crypto'
import { constants, createReadStream, statSync } from 'node:fs'
import { mkdir, open, readFile, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { datasetInfo, downloadFile, HubApiError, listFiles } from '@huggingface/hub'
import writeFileAtomic from 'write-file-atomic'
import { messageOf, UserError } from '#shared/errors'
import { formatBytes } from '#shared/format'
import { sealed, unsealed } from '../../files/digest'
import type { Watcher } from '../../runtime/jobs'
import { cacheFolder, hubSource, type HubAddress } from './address'
import { isDatasetFile, metadataFile, type DatasetFiles } from './files'
import { connection } from './hub-connection'

/** A Hub that cannot be reached is given up on at once, so that what was saved stands in without a wait. */
const patience = { listing: { ms: 10_000, reconnections: 0 }, range: { ms: 300_000, reconnections: 2 } }
const pieceBytes = 2 ** 24

interface Listing {
  commit: string
  sizes: Record<string, number>
  /** The SHA-256 of each large file. */
  hashes?: Record<string, string>
}

export interface HubOptions extends Pick<Watcher, 'signal' | 'progress'> {
  home: string
  /** Use only what has been downloaded already. */
  offline?: boolean
}

const isOffline = ({ offline }: HubOptions): boolean =>
  offline === true || /^(1|on|yes|true)$/i.test(process.env.HF_HUB_OFFLINE ?? '')

/** `fetch` says only "fetch failed", and keeps the reason in the cause. */
const reasonOf = (error: unknown): string => messageOf((error as Error).cause ?? error)

/** Turns the Hub's no into a sentence, and lets any other fault pass. */
function throwIfRefused(error: unknown, { repo, revision }: HubAddress): void {
  if (!(error instanceof HubApiError) || ![401, 403, 404].includes(error.statusCode)) return
  if (error.statusCode === 404 && /\brev(ision)?\b/i.test(error.message.split('URL:')[0]))
    throw new UserError(
      `The dataset ${repo} has no revision "${revision}". The contest's are v1-warmup, v1-phase1 and v2-phase2.`,
    )
  const remedy = process.env.HF_TOKEN?.trim()
    ? 'that the token in HF_TOKEN is valid and may read it'
    : 'set HF_TOKEN for a private or gated one'
  throw new UserError(
    `Hugging Face has no dataset ${repo} at "${revision}" that you may read (status ${error.statusCode}). Check the name and revision, and ${remedy}.`,
  )
}

async function fetchListing({ repo, revision }: HubAddress, options: HubOptions): Promise<Listing> {
  const hub = connection(options, patience.listing)
  const { sha: commit } = await datasetInfo({ ...hub, name: repo, revision, additionalFields: ['sha'] })
  if (!/^[0-9a-f]+$/.test(commit)) throw new Error('the answer names no commit')
  const listing: Required<Listing> = { commit, sizes: {}, hashes: {} }
  for await (const { path, size, lfs } of listFiles({
    ...hub,
    repo: { type: 'dataset', name: repo },
    revision: commit,
    recursive: true,
  })) {
    if (!isDatasetFile(path)) continue
    listing.sizes[path] = size
    if (lfs) listing.hashes[path] = lfs.oid
  }
  return listing
}

/** A tag can move, so the Hub is asked each time. Where it cannot be reached, its last answer stands. */
async function listingOf(address: HubAddress, options: HubOptions): Promise<Listing> {
  const { home, signal } = options
  const folder = cacheFolder(home, address)
  const saved = join(folder, 'listing.json')
  try {
    if (isOffline(options)) throw new Error('HF_HUB_OFFLINE is set')
    const listing = await fetchListing(address, options)
    await mkdir(join(folder, listing.commit, 'data'), { recursive: true })
    await writeFileAtomic(saved, JSON.stringify(listing))
    return listing
  } catch (error) {
    signal.throwIfAborted()
    throwIfRefused(error, address)
    try {
      return JSON.parse(await readFile(saved, 'utf8')) as Listing
    } catch {
      throw new UserError(`Cannot reach Hugging Face for ${hubSource(address)}: ${reasonOf(error)}.`)
    }
  }
}

const sizeOf = (path: string): number | undefined => statSync(path, { throwIfNoEntry: false })?.size

/** Not appended, since another process may be downloading the same piece. */
async function writeAt(path: string, position: number, bytes: Buffer): Promise<void> {
  const file = await open(path, constants.O_WRONLY | constants.O_CREAT)
  await file.write(bytes, 0, bytes.length, position).finally(() => file.close())
}

export async function hubFiles(address: HubAddress, options: HubOptions): Promise<DatasetFiles> {
  const source = hubSource(address)
  const { commit, sizes, hashes } = await listingOf(address, options)
  if (!(metadataFile in sizes))
    throw new UserError(`${source} is not a WhestBench dataset: it has no ${metadataFile}.`)
  const folder = join(cacheFolder(options.home, address), commit)
  const hub = connection(options, patience.range)
  const blobs = new Map<string, Promise<Blob | null>>()
  const wholeFiles = new Map<string, Promise<string>>()

  async function download(path: string, start: number, end: number): Promise<Buffer> {
    try {
      if (isOffline(options)) throw new Error('HF_HUB_OFFLINE is set')
      // Ranges of a Xet file are served over plain HTTP too, at one request each.
      const request = {
        repo: { type: 'dataset', name: address.repo },
        path,
        revision: commit,
        xet: false,
      } as const
      if (!blobs.has(path)) blobs.set(path, downloadFile({ ...hub, ...request }))
      const blob = await blobs.get(path)
      if (!blob) throw new Error('the file is gone')
      const bytes = Buffer.from(await blob.slice(start, end).arrayBuffer())
      if (bytes.length !== end - start) throw new Error(`${bytes.length} bytes came of ${end - start}`)
      return bytes
    } catch (error) {
      options.signal.throwIfAborted()
      // Elsewhere, a refusal is that of a link which has expired.
      if (error instanceof HubApiError && error.url.startsWith(`${hub.hubUrl}/`))
        throwIfRefused(error, address)
      throw new UserError(
        `The download of ${path} from ${source} broke off: ${reasonOf(error)}. What arrived is kept; try again to resume.`,
      )
    }
  }

  async function range(path: string, start: number, end: number): Promise<ArrayBuffer> {
    const saved = join(folder, `${path}.${start}-${end}`)
    const held = sizeOf(saved) ? await readFile(saved) : undefined
    // The first release saved ranges with no checksum.
    let bytes = held && (held.length === end - start ? held : unsealed(held))
    if (!bytes) {
      bytes = await download(path, start, end)
      await writeFileAtomic(saved, sealed(bytes), { fsync: false })
    }
    return new Uint8Array(bytes).buffer
  }

  async function whole(path: string): Promise<string> {
    const [saved, size] = [join(folder, path), sizes[path]]
    if (sizeOf(saved) === size) return saved
    for (let held; (held = sizeOf(saved) ?? 0) < size;) {
      const label = `Downloading ${path}: ${formatBytes(held)} of ${formatBytes(size)}`
      options.progress({ fraction: held / size, label })
      await writeAt(saved, held, await download(path, held, Math.min(size, held + pieceBytes)))
    }
    const hash = createHash('sha256')
    for await (const chunk of createReadStream(saved)) hash.update(chunk)
    if (!hashes?.[path] || hash.digest('hex') === hashes[path]) return saved
    await rm(saved)
    throw new UserError(`The download of ${path} from ${source} was damaged, and is deleted. Try again.`)
  }

  return {
    source,
    version: commit,
    isRemote: true,
    sizes,
    open: async (path) => ({
      byteLength: sizes[path],
      slice: (start, end = sizes[path]) => range(path, start, end),
    }),
    onDisk(path) {
      if (!wholeFiles.has(path)) wholeFiles.set(path, whole(path))
      return wholeFiles.get(path)!
    },
  }
}
