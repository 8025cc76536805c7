/** Stored runs side by side. */
import type { BriefPairing, Comparison, Standings } from '#shared/api/experiments'
import type { Run, RunSummary } from '#shared/api/runs'
import type { Catalogue } from '#shared/blocks/define'
import { builtInBlocks } from '#shared/blocks/index'
import { comparableWithFirst, onOneBasis, sideOn, type TimeChoice } from '#shared/contest/basis'
import { compare, restated } from '#shared/contest/comparison'
import { pair, pairSides, type Pairing } from '#shared/contest/pairing'
import { mean } from '#shared/contest/statistics'
import { UserError } from '#shared/errors'
import { formatInteger, formatNumber, formatScientific } from '#shared/format'
import type { Pipeline } from '#shared/pipeline/file'
import { sha256 } from '../files/digest'
import { ownBlocks } from '../own-blocks/index'
import { valueText } from '#shared/pipeline/arrays'
import { catalogueFor } from '../own-blocks/recorded'
import { findRun, getRun } from '../store/runs'
import type { Services } from '../runtime/services'
import { sourceChanges } from './source-changes'

/** A run's own blocks may have had other defaults. Where their source cannot be loaded, today's are the best there is. */
function catalogueOf(services: Services, pipeline: Pipeline): Catalogue {
  try {
    return catalogueFor(services, pipeline)
  } catch (error) {
    if (error instanceof UserError) return ownBlocks(services.home).catalogue
    throw error
  }
}

/** Runs that kept no source are told apart by all that they computed. */
function versionOf({ request, fingerprint }: Run, type: string): string {
  const hashes = request!.pipeline.code?.[type]
  return hashes
    ? sha256(JSON.stringify(hashes)).slice(0, 8)
    : `not kept; fingerprint ${fingerprint!.slice(0, 8)}`
}

function settingsOf(services: Services, run: Run): { settings: Map<string, string>; atDefault: Set<string> } {
  const atDefault = new Set<string>()
  const settings = new Map([
    ['MLPs', `${run.mlpCount}, ${run.suiteLabel}`],
    ['repeats', String(run.repeats)],
    ['noise floor', run.noiseFloor === null ? 'unknown' : formatScientific(run.noiseFloor)],
    ['back end', run.backend],
  ])
  if (!run.request) {
    // The harness tells what an estimator cost, but not what it is made of.
    const over = (key: 'flops' | 'calls'): string =>
      formatInteger(mean(run.score.mlps.map((mlp) => mlp[key])))
    settings.set('estimator', `unknown: that of run ${run.id}`).set('FLOPs', over('flops'))
    if (run.score.mlps.some(({ calls }) => calls > 0)) settings.set('calls', over('calls'))
    return { settings, atDefault }
  }
  const { pipeline, firstDraw } = run.request
  const catalogue = catalogueOf(services, pipeline)
  settings.set('first draw', String(firstDraw)).set('output', pipeline.output)
  for (const { id, type, parameters, inputs, bypass } of pipeline.blocks) {
    settings.set(id, bypass ? `${type} (bypassed)` : type)
    if (!builtInBlocks.has(type)) settings.set(`${id} source`, versionOf(run, type))
    const declared = catalogue.get(type)?.declaration.parameters ?? []
    const defaults = Object.fromEntries(declared.map((one) => [one.name, one.default]))
    for (const [name, value] of Object.entries({ ...defaults, ...parameters })) {
      settings.set(`${id}.${name}`, typeof value === 'number' ? formatNumber(value, 15) : valueText(value))
      if (value === defaults[name]) atDefault.add(`${id}.${name}`)
    }
    for (const [port, wire] of Object.entries(inputs)) settings.set(`${id} ← ${port}`, wire)
  }
  return { settings, atDefault }
}

function settingsTable(services: Services, runs: readonly Run[]): Comparison['settings'] {
  const each = runs.map((run) => settingsOf(services, run))
  return [...new Set(each.flatMap(({ settings }) => [...settings.keys()]))].map((label) => {
    const values = each.map(({ settings }) => settings.get(label) ?? null)
    // An added block is one difference, not one for each of its defaults.
    const isUntouched = each.every(({ atDefault }, run) => atDefault.has(label) || values[run] === null)
    return { label, values, differs: new Set(values).size > 1 && !isUntouched }
  })
}

/** Where names are shared, ids tell the runs apart. */
function distinctlyNamed(runs: readonly Run[]): Run[] {
  return runs.map((run) =>
    runs.some((other) => other !== run && other.name === run.name)
      ? { ...run, name: `${run.name} (run ${run.id})` }
      : run,
  )
}

export function checkOneRound([first, ...others]: readonly Run[]): void {
  const odd = others.find(({ roundLabel }) => roundLabel !== first.roundLabel)
  if (odd)
    throw new UserError(
      `Run ${first.id} is from ${first.roundLabel} and run ${odd.id} from ${odd.roundLabel}, so their scores cannot be ranked together.`,
    )
}

export function compareRuns(services: Services, runIds: number[], time?: TimeChoice): Comparison {
  const stored = runIds.map((id) => getRun(services.store, id))
  checkOneRound(stored)
  const compared = compare(distinctlyNamed(stored), time)
  if (!compared)
    throw new UserError(
      `Runs ${new Intl.ListFormat('en').format(runIds.map(String))} share no MLP. Score them on the same suite.`,
    )
  return {
    ...{ ...compared, runIds },
    runs: compared.runs.map((run, at) => ({ ...run, name: stored[at].name })),
    settings: settingsTable(services, stored),
    sourceChanges: sourceChanges(services.store, runIds),
  }
}

const brief = ({ mlps, ...rest }: Pairing): BriefPairing => rest
const summaryOf = ({ round, request, bill, score, seconds, ...summary }: Run): RunSummary => summary

export function standings(
  { store }: Services,
  [firstId, ...runIds]: number[],
  otherIds: number[],
): Standings {
  const first = getRun(store, firstId)
  const inRound = (id: number): Run[] => {
    const run = findRun(store, id)
    return run?.roundLabel === first.roundLabel ? [run] : []
  }
  const runs = comparableWithFirst([first, ...runIds.flatMap(inRound)])
  const { basis, sides } = onOneBasis(runs)!
  return {
    basis,
    runs: runs.map((run, at) => {
      const parent = sides[runs.findIndex(({ id }) => id === run.parentId)]
      return {
        ...summaryOf(restated(run, sides[at])),
        toParent: parent ? brief(pairSides(parent, sides[at])) : null,
      }
    }),
    others: otherIds.flatMap((id) =>
      inRound(id).flatMap((run) => {
        const side = sideOn(basis, run, sides)
        return side ? summaryOf(restated(run, side)) : []
      }),
    ),
  }
}

export function ratiosToBaseline(
  { store }: Services,
  baselineId: number,
  runIds: number[],
): (BriefPairing | null)[] {
  const baseline = getRun(store, baselineId)
  return runIds.map((id) => {
    const run = findRun(store, id)
    const pairing = run?.roundLabel === baseline.roundLabel ? pair(baseline, run) : null
    return pairing && brief(pairing)
  })
}
