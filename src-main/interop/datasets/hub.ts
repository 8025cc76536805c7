/**
 * A dataset on the Hugging Face Hub. Each byte range is kept once it has arrived, so a dropped download
 * resumes, and a dataset that was opened once opens again offline.
 */
import { existsSync, statSync } from 'node:fs'
import { appendFile, mkdir, readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { datasetInfo, downloadFile, HubApiError, listFiles } from '@huggingface/hub'
import writeFileAtomic from 'write-file-atomic'
import { messageOf, UserError } from '#shared/errors'
import { formatBytes } from '#shared/format'
import type { Watcher } from '../../engine/jobs'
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

/** The variables are those of the Hub's own Python client. */
function connection(
  signal: AbortSignal,
  patience: number,
): { hubUrl?: string; accessToken?: string; fetch: typeof fetch } {
  return {
    hubUrl: process.env.HF_ENDPOINT?.replace(/\/+$/, '') || undefined,
    accessToken: process.env.HF_TOKEN || undefined,
    fetch: (url, init) =>
      fetch(url, { ...init, signal: AbortSignal.any([signal, AbortSignal.timeout(patience)]) }),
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
async function listingOf(address: HubAddress, { home, signal, offline }: HubOptions): Promise<Listing> {
  const folder = cacheFolder(home, address)
  const saved = join(folder, 'listing.json')
  try {
    if (offline || /^(1|on|yes|true)$/i.test(process.env.HF_HUB_OFFLINE ?? ''))
      throw new Error('HF_HUB_OFFLINE is set')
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

export async function hubFiles(address: HubAddress, options: HubOptions): Promise<DatasetFiles> {
  const source = hubSource(address)
  const { commit, sizes } = await listingOf(address, options)
  if (!(metadataFile in sizes))
    throw new UserError(`${source} is not a WhestBench dataset: it has no ${metadataFile}.`)
  const folder = join(cacheFolder(options.home, address), commit)
  const blobs = new Map<string, Promise<Blob | null>>()

  async function download(path: string, start: number, end: number): Promise<Buffer> {
    try {
      if (options.offline) throw new Error('it has not been downloaded')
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
        if (!existsSync(saved))
          await writeFileAtomic(saved, await download(path, start, end), { fsync: false })
        return new Uint8Array(await readFile(saved)).buffer
      },
    }),
    onDisk: async (path) => {
      const [saved, size] = [join(folder, path), sizes[path]]
      for (let held; (held = statSync(saved, { throwIfNoEntry: false })?.size ?? 0) < size;) {
        const label = `Downloading ${path}: ${formatBytes(held)} of ${formatBytes(size)}`
        options.progress({ fraction: held / size, label })
        await appendFile(saved, await download(path, held, Math.min(size, held + pieceBytes)))
      }
      return saved
    },
  }
}
