/** Stored runs side by side. */
import type { Comparison } from '#shared/api/experiments'
import type { Pairing } from '#shared/contest/pairing'
import type { Run } from '#shared/api/runs'
import type { Catalogue } from '#shared/blocks/define'
import { killTests } from '#shared/contest/kill-tests'
import { pair } from '#shared/contest/pairing'
import { headlineOf, summarise } from '#shared/contest/score'
import { mean } from '#shared/contest/statistics'
import { UserError } from '#shared/errors'
import { formatNumber, formatScientific } from '#shared/format'
import { chargeOf, FREE_SHARE } from '#shared/meter/bill'
import { ownBlocks } from '../own-blocks/index'
import { findRun, getRun } from '../store/runs'
import type { Services } from '../runtime/services'

/** An imported run's calls are priced as ours are, so that the machine it ran on plays no part. */
function repriced(run: Run): Run {
  const { flopBudget, lambdaFlopsPerSecond } = run.round
  if (run.source === 'pipeline' || lambdaFlopsPerSecond === 0) return run
  const mlps = run.score.mlps.map((mlp) => {
    if (mlp.failure || mlp.calls === 0) return mlp
    const { effectiveCompute } = chargeOf(mlp, run.round)
    return { ...mlp, effectiveCompute, multiplier: Math.max(FREE_SHARE, effectiveCompute / flopBudget) }
  })
  const score = summarise(run.round, mlps, run.score.random)
  return { ...run, ...headlineOf(score), score }
}

function settingsOf(
  run: Run,
  catalogue: Catalogue,
): { settings: Map<string, string>; atDefault: Set<string> } {
  const atDefault = new Set<string>()
  const settings = new Map([
    ['MLPs', `${run.mlpCount}, ${run.suiteLabel}`],
    ['repeats', String(run.repeats)],
    ['noise floor', formatScientific(run.noiseFloor)],
    ['back end', run.backend],
  ])
  if (!run.request) return { settings, atDefault }
  const { pipeline, firstDraw } = run.request
  settings.set('first draw', String(firstDraw)).set('output', pipeline.output)
  for (const { id, type, parameters, inputs, bypass } of pipeline.blocks) {
    settings.set(id, bypass ? `${type} (bypassed)` : type)
    const declared = catalogue.get(type)?.declaration.parameters ?? []
    const defaults = Object.fromEntries(declared.map((one) => [one.name, one.default]))
    for (const [name, value] of Object.entries({ ...defaults, ...parameters })) {
      settings.set(`${id}.${name}`, typeof value === 'number' ? formatNumber(value, 15) : String(value))
      if (value === defaults[name]) atDefault.add(`${id}.${name}`)
    }
    for (const [port, wire] of Object.entries(inputs)) settings.set(`${id} ← ${port}`, wire)
  }
  return { settings, atDefault }
}

function settingsTable(runs: readonly Run[], catalogue: Catalogue): Comparison['settings'] {
  const each = runs.map((run) => settingsOf(run, catalogue))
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

export function compareRuns({ store, home }: Services, runIds: number[]): Comparison {
  const runs = distinctlyNamed(runIds.map((id) => repriced(getRun(store, id))))
  const [baseline, ...challengers] = runs
  // With several challengers, the 5% chance of a false verdict is shared among them.
  const alpha = 0.05 / challengers.length
  const pairings = challengers.map((run) => {
    if (run.roundLabel !== baseline.roundLabel)
      throw new UserError(
        `Run ${baseline.id} is from ${baseline.roundLabel} and run ${run.id} from ${run.roundLabel}, so their scores cannot be ranked together.`,
      )
    const pairing = pair(baseline, run, alpha)
    if (!pairing)
      throw new UserError(`Runs ${baseline.id} and ${run.id} share no MLP. Score both on the same suite.`)
    return { runId: run.id, ...pairing }
  })
  const gain = ({ mlps }: Pairing): number => mean(mlps.map((mlp) => mlp.baseline - mlp.challenger))
  const best = pairings.reduce((leader, pairing) => (gain(pairing) > gain(leader) ? pairing : leader))
  return {
    runIds,
    verdict: best.verdict,
    pairings,
    settings: settingsTable(runs, ownBlocks(home).catalogue),
    killTests: killTests(runs),
  }
}

/** Each run's corrected MSE by layer, on the MLPs that all of them share. */
export function sharedLayerErrors(runs: readonly Run[]): number[][] {
  const keys = runs.map(({ score }) => new Set(score.mlps.map(({ key }) => key)))
  return runs.map(({ round, score }) => {
    const shared = score.mlps.filter(({ key }) => keys.every((set) => set.has(key)))
    if (shared.length === 0)
      throw new UserError('No MLP is in all of these runs, so their layers cannot be compared.')
    return summarise(round, shared).layers.corrected
  })
}

export function ratiosToBaseline(
  { store }: Services,
  baselineId: number,
  runIds: number[],
): (Omit<Pairing, 'mlps'> | null)[] {
  const baseline = repriced(getRun(store, baselineId))
  return runIds.map((id) => {
    const run = findRun(store, id)
    const pairing = run?.roundLabel === baseline.roundLabel ? pair(baseline, repriced(run)) : null
    if (!pairing) return null
    const { mlps, ...rest } = pairing
    return rest
  })
}
