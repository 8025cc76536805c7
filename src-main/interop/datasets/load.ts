/** A dataset's MLPs and truth. Each MLP has the weights that the file holds, made from its seed where that gives them. */
import pMap from 'p-map'
import { keyedEstimatorSeed } from '#shared/contest/keyed-seed'
import { miniSeeds } from '#shared/contest/mini'
import { officialDataset } from '#shared/contest/official'
import { rounds, type Shape } from '#shared/contest/rounds'
import { maxMlpsInSuite, parseSeed, rootMlp, seedSchema, suiteMlps, type Mlp } from '#shared/contest/seeds'
import { UserError } from '#shared/errors'
import { formatCount } from '#shared/format'
import type { RowGroup } from '../../files/parquet/layout'
import { openShard, readRows, type Shard, type StoredRow } from '../../files/parquet/shard'
import type { Services } from '../../runtime/services'
import { runOnFile } from '../../runtime/run-on-file'
import { hubSource, parseHubAddress } from './address'
import { digestsOfUnseeded, type Claim } from './check-weights'
import { folderFiles, type DatasetFiles } from './files'
import type { HubOptions } from './hub'
import { chooseSplit, readMetadata, saltOf, shardsOf, splitsOf, type Metadata, type Split } from './metadata'
import { checkedValues, opensWith } from './spot-check'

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

export type DatasetOptions = HubOptions & Pick<Services, 'cache' | 'pool'>

const readsAtOnce = 8
/** A shard of so few weights is compared sooner than a worker starts. */
const fewWeights = 2 ** 19
const isOfficial = (source: string): boolean =>
  source.split('@')[0] === officialDataset('phase2').split('@')[0]

/** How a row's seed becomes an MLP. Under protocol 2.0 it may not: only the split's own seed can tell. */
function mlpMaker(metadata: Metadata, split: Split, source: string): (row: StoredRow) => Mlp | null {
  const { version } = metadata.seed_protocol
  if (version === '3.0') return ({ seed }) => rootMlp(metadata, seed)
  if (version === '4.0') {
    const salt = saltOf(metadata, source)
    return ({ seed }) => ({ ...rootMlp(metadata, seed), seed: keyedEstimatorSeed(seed, salt) })
  }
  const { data: seed } = seedSchema.safeParse(split.seed)
  const suite = seed ? suiteMlps(metadata, seed, Math.min(split.mlpCount, maxMlpsInSuite)) : []
  return (row) => (suite[row.id]?.seed === row.seed ? suite[row.id] : null)
}

async function readDataset(
  files: DatasetFiles,
  choice: DatasetChoice,
  options: DatasetOptions,
): Promise<Dataset> {
  const { signal, progress } = options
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
  const tally = { read: 0, spotChecked: 0, unlikeSeed: 0 }
  // Protocol 2.0 does not promise that weights follow from seeds, so only the contest's own are taken on trust.
  const maySpotCheck = files.isRemote && (protocol !== '2.0' || isOfficial(source))

  async function digestsOf(
    path: string,
    shard: Shard,
    group: RowGroup,
    claim: Claim,
  ): Promise<(string | null)[]> {
    if (shard.groups.at(-1)!.end * depth * width ** 2 <= fewWeights) return digestsOfUnseeded(shard, claim)
    if (!maySpotCheck || claim.seeded.includes(null))
      return runOnFile(options, 'checkWeights', { ...claim, path: await files.onDisk(path) }, { signal })
    if (!(await opensWith(shard, group, claim.seeded[0]!))) return digestsOfUnseeded(shard, claim)
    tally.spotChecked++
    return claim.seeded.map(() => null)
  }

  async function rowsOf(path: string, shard: Shard, group: RowGroup, most: number): Promise<DatasetRow[]> {
    const stored = (await readRows(shard, group, metadata)).slice(0, most)
    const seeded = stored.map(mlpOf)
    const digests = await digestsOf(path, shard, group, {
      shape: { width, depth },
      first: group.start,
      seeded,
    })
    const unlikeSeed = stored.filter((_, index) => seeded[index] && digests[index])
    if (unlikeSeed.length > 0 && protocol !== '2.0')
      throw new UserError(
        `In ${shard.where}, the weights of ${unlikeSeed[0].name} are not those that its seed gives under protocol ${protocol}. The file is damaged or was edited.`,
      )
    tally.unlikeSeed += unlikeSeed.length
    tally.read += stored.length
    const onDisk = digests.some(Boolean) ? await files.onDisk(path) : ''
    progress({
      fraction: tally.read / count,
      label: `Reading ${source}: ${tally.read} of ${formatCount(count, 'MLP')}`,
    })
    return stored.map(({ seed, name, means, finalVariance, samples = split.samples }, index) => {
      const digest = digests[index]
      const mlp: Mlp = digest
        ? {
            width,
            depth,
            seed: parseSeed(seed),
            source: { kind: 'file', path: onDisk, row: group.start + index, digest },
          }
        : seeded[index]!
      return { mlp, name, means, finalVariance, samples }
    })
  }

  for (const path of shardsOf(files, split.name)) {
    if (rows.length === count) break
    const shard = await openShard(await files.open(path), `${source}/${path}`)
    const wanted = count - rows.length
    const groups = shard.groups.filter(({ start }) => start < wanted)
    const read = await pMap(groups, (group) => rowsOf(path, shard, group, wanted - group.start), {
      concurrency: readsAtOnce,
      signal,
    })
    rows.push(...read.flat())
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
    notice:
      tally.unlikeSeed > 0
        ? `In ${source}, the weights of ${formatCount(tally.unlikeSeed, 'MLP')} are not those that its seed gives, so the file's own are used. If its truth was not made again for them, ask for a sample count to bake new truth.`
        : tally.spotChecked > 0 && !isOfficial(source)
          ? `The weights of ${source} were made from its seeds, and only the first ${checkedValues} of each row group were compared with the file's. To compare them all, download it and open the folder.`
          : undefined,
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

export async function loadDataset(choice: DatasetChoice, options: DatasetOptions): Promise<Dataset> {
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
