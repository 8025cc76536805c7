/** A dataset's MLPs and truth, from its small columns alone. */
import pMap from 'p-map'
import { keyedEstimatorSeed } from '#shared/contest/keyed-seed'
import { miniSeeds } from '#shared/contest/mini'
import { officialDataset } from '#shared/contest/official'
import { rounds, type Shape } from '#shared/contest/rounds'
import { maxMlpsInSuite, parseSeed, rootMlp, seedSchema, suiteMlps, type Mlp } from '#shared/contest/seeds'
import { UserError } from '#shared/errors'
import { formatCount } from '#shared/format'
import { sha256 } from '../../files/digest'
import { hubSource, parseHubAddress } from './address'
import { firstMismatch } from './check-weights'
import { folderFiles, type DatasetFiles } from './files'
import type { HubOptions } from './hub'
import { chooseSplit, readMetadata, saltOf, shardsOf, splitsOf, type Metadata, type Split } from './metadata'
import { openShard, readRows, type StoredRow } from '../../files/parquet/shard'

export interface DatasetChoice {
  source: string
  split?: string
  /** The first rows only. */
  count?: number
}

export interface DatasetRow {
  mlp: Mlp
  name: string
  /** [depth][width]. The built-in seeds have none. */
  means?: Float32Array
  finalVariance: number
  samples: number
}

export interface Dataset extends Shape {
  source: string
  split: string
  splits: Split[]
  protocol: string
  /** Of metadata.json, by which a report names its dataset. Null for the built-in seeds. */
  sha256: string | null
  rows: DatasetRow[]
  /** What a reader of a score on it must be told. */
  notice?: string
}

const readsAtOnce = 8

/** How a row's seed becomes an MLP. Under protocol 2.0 it may not: only the split's own seed can tell. */
function mlpMaker(metadata: Metadata, split: Split, source: string): (row: StoredRow) => Mlp | undefined {
  const { version } = metadata.seed_protocol
  if (version === '3.0') return ({ seed }) => rootMlp(metadata, seed)
  if (version === '4.0') {
    const salt = saltOf(metadata, source)
    return ({ seed }) => ({ ...rootMlp(metadata, seed), seed: keyedEstimatorSeed(seed, salt) })
  }
  const { data: seed } = seedSchema.safeParse(split.seed)
  const suite = seed ? suiteMlps(metadata, seed, Math.min(split.mlpCount, maxMlpsInSuite)) : []
  return (row) => (suite[row.id]?.seed === row.seed ? suite[row.id] : undefined)
}

async function readDataset(
  files: DatasetFiles,
  choice: DatasetChoice,
  { signal, progress }: HubOptions,
): Promise<Dataset> {
  const { source } = files
  const metadata = await readMetadata(files)
  const { width, depth } = metadata
  const split = chooseSplit(metadata, source, choice.split)
  const count = choice.count ?? split.mlpCount
  if (count > split.mlpCount)
    throw new UserError(
      `The split "${split.name}" of ${source} has only ${formatCount(split.mlpCount, 'MLP')}, not ${count}.`,
    )
  if (count > maxMlpsInSuite)
    throw new UserError(`A suite holds at most ${maxMlpsInSuite} MLPs, and ${source} has ${count}.`)
  const protocol = metadata.seed_protocol.version
  const mlpOf = mlpMaker(metadata, split, source)
  const rows: DatasetRow[] = []
  let done = 0

  for (const path of shardsOf(files, split.name)) {
    if (rows.length === count) break
    const shard = await openShard(await files.open(path), `${source}/${path}`)
    const wanted = count - rows.length
    const groups = shard.groups.filter(({ start }) => start < wanted)
    const read = await pMap(
      groups,
      async (group) => {
        const stored = (await readRows(shard, group, metadata)).slice(0, wanted - group.start)
        const seeded = stored.map(mlpOf).filter((mlp) => mlp !== undefined)
        const mismatch = seeded.length < stored.length ? 0 : await firstMismatch(shard, group, seeded)
        if (mismatch >= 0 && protocol !== '2.0')
          throw new UserError(
            `In ${shard.where}, the weights of ${stored[mismatch].name} are not those that its seed gives under protocol ${protocol}. The file is damaged or was edited.`,
          )
        done += stored.length
        progress({
          fraction: done / count,
          label: `Reading ${source}: ${done} of ${formatCount(count, 'MLP')}`,
        })
        return stored.map((row, index) => ({
          ...row,
          row: group.start + index,
          mlp: mismatch < 0 ? seeded[index] : undefined,
        }))
      },
      { concurrency: readsAtOnce, signal },
    )
    const onDisk = read.flat().every(({ mlp }) => mlp) ? '' : await files.onDisk(path)
    for (const { mlp, row, seed, name, means, finalVariance, samples = split.samples } of read.flat()) {
      const inFile = (): Mlp => {
        const digest = sha256(`${seed} ${sha256(new Uint8Array(means.buffer))}`).slice(0, 32)
        return { width, depth, seed: parseSeed(seed), source: { kind: 'file', path: onDisk, row, digest } }
      }
      rows.push({ mlp: mlp ?? inFile(), name, means, finalVariance, samples })
    }
  }
  if (rows.length < count)
    throw new UserError(
      `${source} is incomplete: its metadata states ${formatCount(split.mlpCount, 'MLP')}, and its files hold ${rows.length}.`,
    )
  return {
    source,
    width,
    depth,
    split: split.name,
    splits: splitsOf(metadata),
    protocol,
    sha256: metadata.sha256,
    rows,
  }
}

function builtInMini(count = miniSeeds.length, reason: string): Dataset {
  const { width, depth } = rounds.phase2
  return {
    ...{ source: officialDataset('phase2'), width, depth, split: 'mini', protocol: '3.0', sha256: null },
    splits: [{ name: 'mini', mlpCount: miniSeeds.length, samples: 0 }],
    rows: miniSeeds.slice(0, count).map((seed, row) => ({
      mlp: rootMlp({ width, depth }, seed),
      name: `mini-${row}`,
      finalVariance: 0,
      samples: 0,
    })),
    notice: `${reason} These are the same MLPs, from their built-in seeds, with Whetstone's own truth.`,
  }
}

async function filesOf(source: string, options: HubOptions): Promise<DatasetFiles> {
  const address = parseHubAddress(source)
  return address ? (await import('./hub')).hubFiles(address, options) : folderFiles(source)
}

/** The names of its splits, or none if its metadata has another hash. */
export async function splitsWithHash(source: string, hash: string, options: HubOptions): Promise<string[]> {
  const metadata = await readMetadata(await filesOf(source, options))
  return metadata.sha256 === hash ? splitsOf(metadata).map(({ name }) => name) : []
}

let lastRead: { key: string; dataset: Dataset } | undefined

export async function loadDataset(choice: DatasetChoice, options: HubOptions): Promise<Dataset> {
  const address = parseHubAddress(choice.source)
  let files: DatasetFiles
  try {
    files = await filesOf(choice.source, options)
  } catch (error) {
    const isMini =
      address && hubSource(address) === officialDataset('phase2') && (choice.split ?? 'mini') === 'mini'
    if (!isMini || !(error instanceof UserError) || (choice.count ?? 0) > miniSeeds.length) throw error
    return builtInMini(choice.count, error.message)
  }
  const key = JSON.stringify([
    files.source,
    files.version,
    choice.split,
    choice.count,
    options.home,
    process.env.WHEST_SEED_SALT,
  ])
  if (lastRead?.key !== key) lastRead = { key, dataset: await readDataset(files, choice, options) }
  return lastRead.dataset
}
