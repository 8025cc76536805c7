/**
 * A dataset on the Hugging Face Hub. Each byte range is kept once it has arrived, so a dropped download
 * resumes, and a dataset that was opened once opens again offline.
 */
import { constants, existsSync, statSync } from 'node:fs'
import { mkdir, open, readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { datasetInfo, downloadFile, HUB_URL, HubApiError, listFiles } from '@huggingface/hub'
import writeFileAtomic from 'write-file-atomic'
import { messageOf, UserError } from '#shared/errors'
import { formatBytes } from '#shared/format'
import type { Watcher } from '../../runtime/jobs'
import { cacheFolder, hubSource, type HubAddress } from './address'
import { isDatasetFile, metadataFile, type DatasetFiles } from './files'

const patienceMs = { listing: 10_000, range: 300_000 }
const pieceBytes = 2 ** 24

interface Listing {
  commit: string
  sizes: Record<string, number>
}

export interface HubOptions extends Pick<Watcher, 'signal' | 'progress'> {
  home: string
  /** Use only what has been downloaded already. */
  offline?: boolean
}

const isOffline = ({ offline }: HubOptions): boolean =>
  offline === true || /^(1|on|yes|true)$/i.test(process.env.HF_HUB_OFFLINE ?? '')

/**
 * The variables are those of the Hub's Python client, which sends the token to the Hub alone. The JavaScript
 * client would send it on to the host that stores a file, so it is never told of it.
 */
function connection(signal: AbortSignal, patience: number): { hubUrl: string; fetch: typeof fetch } {
  const hubUrl = process.env.HF_ENDPOINT?.trim().replace(/\/+$/, '') || HUB_URL
  const token = process.env.HF_TOKEN?.replace(/\s/g, '')
  return {
    hubUrl,
    fetch: (url, init) => {
      const request = new Request(url, init)
      if (token && new URL(request.url).origin === new URL(hubUrl).origin)
        request.headers.set('authorization', `Bearer ${token}`)
      return fetch(request, { signal: AbortSignal.any([signal, AbortSignal.timeout(patience)]) })
    },
  }
}

/** `fetch` says only "fetch failed", and keeps the reason in the cause. */
const reasonOf = (error: unknown): string => messageOf((error as Error).cause ?? error)

function refusal(error: HubApiError, { repo, revision }: HubAddress): string {
  if (error.statusCode === 404 && /\brev(ision)?\b/i.test(error.message.split('URL:')[0]))
    return `The dataset ${repo} has no revision "${revision}". The contest's are v1-warmup, v1-phase1 and v2-phase2.`
  return `Hugging Face has no dataset ${repo} at "${revision}" that you may read (status ${error.statusCode}). Check the name and revision, and set HF_TOKEN for a private one.`
}

async function fetchListing({ repo, revision }: HubAddress, signal: AbortSignal): Promise<Listing> {
  const hub = connection(signal, patienceMs.listing)
  const { sha: commit } = await datasetInfo({ ...hub, name: repo, revision, additionalFields: ['sha'] })
  if (!/^[0-9a-f]+$/.test(commit)) throw new Error('the answer names no commit')
  const sizes: Listing['sizes'] = {}
  for await (const { path, size } of listFiles({
    ...hub,
    repo: { type: 'dataset', name: repo },
    revision: commit,
    recursive: true,
  }))
    if (isDatasetFile(path)) sizes[path] = size
  return { commit, sizes }
}

/** A tag can move, so the Hub is asked each time. Where it cannot be reached, its last answer stands. */
async function listingOf(address: HubAddress, options: HubOptions): Promise<Listing> {
  const { home, signal } = options
  const folder = cacheFolder(home, address)
  const saved = join(folder, 'listing.json')
  try {
    if (isOffline(options)) throw new Error('HF_HUB_OFFLINE is set')
    const listing = await fetchListing(address, signal)
    await mkdir(join(folder, listing.commit, 'data'), { recursive: true })
    await writeFileAtomic(saved, JSON.stringify(listing))
    return listing
  } catch (error) {
    signal.throwIfAborted()
    if (error instanceof HubApiError && [401, 403, 404].includes(error.statusCode))
      throw new UserError(refusal(error, address))
    if (existsSync(saved)) return JSON.parse(await readFile(saved, 'utf8')) as Listing
    throw new UserError(`Cannot reach Hugging Face for ${hubSource(address)}: ${reasonOf(error)}.`)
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
  const { commit, sizes } = await listingOf(address, options)
  if (!(metadataFile in sizes))
    throw new UserError(`${source} is not a WhestBench dataset: it has no ${metadataFile}.`)
  const folder = join(cacheFolder(options.home, address), commit)
  const blobs = new Map<string, Promise<Blob | null>>()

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
      if (!blobs.has(path))
        blobs.set(path, downloadFile({ ...connection(options.signal, patienceMs.range), ...request }))
      const blob = await blobs.get(path)
      if (!blob) throw new Error('the file is gone')
      const bytes = Buffer.from(await blob.slice(start, end).arrayBuffer())
      if (bytes.length !== end - start) throw new Error(`${bytes.length} bytes came of ${end - start}`)
      return bytes
    } catch (error) {
      options.signal.throwIfAborted()
      throw new UserError(
        `The download of ${path} from ${source} broke off: ${reasonOf(error)}. What arrived is kept; try again to resume.`,
      )
    }
  }

  return {
    source,
    version: commit,
    sizes,
    open: async (path) => ({
      byteLength: sizes[path],
      slice: async (start, end = sizes[path]) => {
        const saved = join(folder, `${path}.${start}-${end}`)
        if (sizeOf(saved) !== end - start)
          await writeFileAtomic(saved, await download(path, start, end), { fsync: false })
        return new Uint8Array(await readFile(saved)).buffer
      },
    }),
    onDisk: async (path) => {
      const [saved, size] = [join(folder, path), sizes[path]]
      for (let held; (held = sizeOf(saved) ?? 0) < size;) {
        const label = `Downloading ${path}: ${formatBytes(held)} of ${formatBytes(size)}`
        options.progress({ fraction: held / size, label })
        await writeAt(saved, held, await download(path, held, Math.min(size, held + pieceBytes)))
      }
      return saved
    },
  }
}
