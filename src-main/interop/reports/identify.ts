/** Which MLPs a report is about, and how noisy their truth was. A report holds neither seeds nor variances. */
import { miniSeeds } from '#shared/contest/mini'
import { officialDataset } from '#shared/contest/official'
import type { Round } from '#shared/contest/rounds'
import { maxMlpsInSuite, mlpKey, rootMlp, seedSchema, suiteMlps, type Mlp } from '#shared/contest/seeds'
import { describeMlps } from '#shared/contest/suite'
import { UserError } from '#shared/errors'
import type { Watcher } from '../../runtime/jobs'
import type { Services } from '../../runtime/services'
import { storedTruth } from '../../truth/ensure'
import { listDatasets } from '../datasets/library'
import { loadDataset, splitsWithHash, type Dataset, type DatasetChoice } from '../datasets/load'
import { referenceOf } from '../datasets/reference'
import { sha256 } from '../../files/digest'
import type { Report } from './report'
import type { Noise, Subject } from './to-score'

interface Identified {
  label: string
  /** One for each of the report's MLPs. */
  subjects: Subject[]
  notice?: string
}

const officialSamples = 1e9
/** Of metadata.json at v2-phase2. */
const officialPhase2 = '264fa1f416d16a40821fb5e8e94f5d2da4698a201d40da999616225b38b464f1'

/** The harness does not state its sample count, but was billed 16 FLOPs for each number that it drew. */
function samplesDrawn({ sampling, config }: Report): number | undefined {
  const operations = Object.values(sampling?.by_namespace ?? {}).flatMap(({ operations }) =>
    Object.entries(operations),
  )
  const draws = operations.find(([name]) => name.endsWith('standard_normal'))?.[1]
  return draws && draws.flop_cost / (16 * config.width * config.n_mlps)
}

/** The report's own truth may be at hand. Any other tells the variances, however few its samples. */
function withNoise({ store }: Services, mlp: Mlp, samples: number | undefined): Subject {
  const own = samples ? storedTruth(mlp, { kind: 'official', samples }, store) : undefined
  const variances = (own ?? storedTruth(mlp, { kind: 'fast', samples: 1_000 }, store))?.variances
  const noise: Noise | undefined =
    variances && samples
      ? { variances, noiseFloors: variances.map((variance) => variance / samples) }
      : undefined
  return { key: mlpKey(mlp), noise, samples }
}

const mlpsSpanned = ({ mlps }: Report): number => Math.max(...mlps.map((mlp) => mlp.mlp_index)) + 1

/**
 * The report's dataset, unchanged: where the report says, or among those opened here, since it may have been made
 * on another machine. The split is found by the MLPs' names.
 */
async function datasetAtHand(
  services: Services,
  report: Report,
  watcher: Watcher,
): Promise<Dataset | undefined> {
  const { path, sha256: hash } = report.config.dataset!
  const options = { ...services, ...watcher, offline: true }
  const absent = (error: unknown): undefined => {
    if (!(error instanceof UserError)) throw error
  }
  for (const source of new Set([path, ...listDatasets(services.store).map((entry) => entry.source)])) {
    const fitting: Dataset[] = []
    for (const split of (await splitsWithHash(source, hash, options).catch(absent)) ?? []) {
      const dataset = await loadDataset({ source, split, count: mlpsSpanned(report) }, options).catch(absent)
      if (dataset?.sha256 && report.mlps.every((mlp) => dataset.rows[mlp.mlp_index].name === mlp.mlp_name))
        fitting.push(dataset)
    }
    if (fitting.length === 1) return fitting[0]
  }
  return undefined
}

/** The harness makes a name such as "danielle-johnson" from an MLP's seed. */
const harnessName = /^[a-z]+-[a-z]+(-\d+)?$/

/** A merged report has only its MLPs' names to tell them by. */
export async function identifyByName(
  services: Services,
  { config: { width, depth }, mlps }: Report,
  choice: DatasetChoice | undefined,
  watcher: Watcher,
): Promise<Identified> {
  if (!choice) {
    const own = sha256(JSON.stringify(mlps))
    return {
      label: 'a merged report',
      subjects: mlps.map(({ mlp_name: name, mlp_index: index }) => ({
        key: `${width}x${depth}/merged/${harnessName.test(name ?? '') ? name : `${own}/${index}`}`,
      })),
      notice:
        "It does not name its MLPs' dataset, so it compares only with other merged reports, by the MLPs' names. To compare it with runs made here, import it again with --dataset.",
    }
  }
  const dataset = await loadDataset(choice, { ...services, ...watcher })
  const label = `${dataset.source} (${dataset.split})`
  if (dataset.width !== width || dataset.depth !== depth)
    throw new UserError(`${label} is ${dataset.width}×${dataset.depth}, and the round is ${width}×${depth}.`)
  const rows = new Map(dataset.rows.map((row) => [row.name, row]))
  const subjects = mlps.map(({ mlp_name: name }) => {
    const row = rows.get(name!)
    if (!row) throw new UserError(`${label} has no MLP named ${name}, so the report was not made on it.`)
    return { key: mlpKey(row.mlp), noise: referenceOf(row) }
  })
  return { label, subjects }
}

export async function identify(
  services: Services,
  report: Report,
  round: Round,
  watcher: Watcher,
): Promise<Identified> {
  const { config, mlps, submission } = report
  const { dataset: named } = config
  const count = mlpsSpanned(report)
  const unknown = (label: string, origin: string, notice: string): Identified => ({
    label,
    notice,
    subjects: mlps.map((mlp) => ({
      key: `${round.width}x${round.depth}/${origin}/${mlp.mlp_index}/${mlp.mlp_name}`,
    })),
  })
  if (submission)
    return unknown(
      'the grader',
      'grader',
      "The grader's MLPs are secret, so this compares only with other graded reports.",
    )
  if (!named) {
    const { data: seed } = seedSchema.safeParse(config.seed)
    if (seed === undefined || count > maxMlpsInSuite)
      return unknown(
        'an unseeded run',
        sha256(JSON.stringify(mlps)),
        'It was run without --seed or --dataset, so no other run shares its MLPs.',
      )
    const suite = suiteMlps(round, seed, count)
    const subjects = mlps.map((mlp) => withNoise(services, suite[mlp.mlp_index], samplesDrawn(report)))
    return { label: describeMlps({ kind: 'seed', seed, count }), subjects }
  }
  const dataset = await datasetAtHand(services, report, watcher)
  if (dataset) {
    const rows = mlps.map((mlp) => dataset.rows[mlp.mlp_index])
    return {
      label: `${dataset.source} (${dataset.split})`,
      subjects: rows.map((row) => ({ key: mlpKey(row.mlp), noise: referenceOf(row) })),
    }
  }
  const isOfficial = named.sha256 === officialPhase2 || named.path === officialDataset('phase2')
  if (isOfficial && named.n_mlps === miniSeeds.length && count <= miniSeeds.length)
    return {
      label: 'mini',
      subjects: mlps.map((mlp) =>
        withNoise(services, rootMlp(round, miniSeeds[mlp.mlp_index]), officialSamples),
      ),
    }
  return unknown(
    named.path,
    named.sha256,
    `Its MLPs were not found on this machine, so it compares only with other reports on that dataset. To compare it with runs made here, import it again with --dataset, or after opening a copy of ${named.path} on the Data screen.`,
  )
}
