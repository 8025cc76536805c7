/** Scoring a pipeline and keeping the result. */
import { pathOf, type ParameterRef } from '#shared/api/method'
import type { Conditions, Notebook, Run, RunProgress, RunRequest } from '#shared/api/runs'
import type { Catalogue } from '#shared/blocks/define'
import type { Round } from '#shared/contest/rounds'
import type { Score } from '#shared/contest/score-types'
import type { Mlp } from '#shared/contest/seeds'
import { describeMlps } from '#shared/contest/suite'
import { UserError } from '#shared/errors'
import { formatInterval, formatScientific } from '#shared/format'
import type { FitRecord, Pipeline } from '#shared/pipeline/file'
import { presets } from '#shared/pipeline/presets/index'
import { isBarePython, PYTHON_BACKEND } from '#shared/pipeline/python'
import { withRound } from '#shared/pipeline/round'
import { withTrueNote } from '#shared/pipeline/variant'
import { ownBlocks } from '../own-blocks/index'
import type { HeldSources } from '../own-blocks/python/bind'
import { catalogueFor, recordCode } from '../own-blocks/recorded'
import { keepRunFiles } from '../store/files'
import { keepPredictions } from '../store/predictions'
import { getSummary, saveRun, type NewRun } from '../store/runs'
import { billOn, designOf, type Design } from '../runtime/design'
import { Evaluator } from '../runtime/evaluation/evaluator'
import { readingsOf } from './python/tally'
import { scoreAll, type Trial } from './scoring'
import type { Watcher } from '../runtime/jobs'
import type { Services } from '../runtime/services'
import { resolveSuite } from './suites'

/** A trial that can trace pipelines for its round, and store their scores. */
export interface Bench extends Trial {
  conditions: Conditions
  round: Round
  /** The blocks that a pipeline means, as they were when the bench was opened. */
  catalogueOf(pipeline: Pipeline): Catalogue
  design(pipeline: Pipeline): Design
  startedAt: number
}

/** Each of `pipelines` is traced first, so that a bad one is refused before any work starts. */
export async function openBench(
  services: Services,
  { suite, truth, repeats, firstDraw, backend }: Conditions,
  pipelines: readonly Pipeline[],
  watcher: Watcher,
): Promise<Bench> {
  const startedAt = performance.now()
  const { round, members, notice } = await resolveSuite(services, suite, watcher)
  const { catalogue } = ownBlocks(services.home)
  const held: HeldSources = new Map()
  const catalogueOf = (pipeline: Pipeline): Catalogue => catalogueFor(services, pipeline, catalogue, held)
  const design = (pipeline: Pipeline): Design => designOf(pipeline, round, catalogueOf(pipeline))
  pipelines.forEach(design)
  const evaluator = new Evaluator(services, backend)
  return {
    conditions: { suite, truth, repeats, firstDraw, backend },
    round,
    members,
    notice,
    catalogueOf,
    design,
    evaluator,
    startedAt,
  }
}

export function fitRecordOf(
  { round: { width, depth }, members }: { round: Round; members: readonly { mlp: Mlp }[] },
  chosen: readonly ParameterRef[],
): FitRecord {
  return { parameters: chosen.map(pathOf), width, depth, seeds: members.map(({ mlp }) => mlp.seed) }
}

export function keepRun(
  services: Services,
  bench: Bench,
  design: Design,
  score: Score,
  notebook: Partial<Notebook> = {},
): Run {
  const { round, fingerprint } = design
  const spent = score.mlps.flatMap(({ python, failure }) =>
    python && failure?.reason !== 'error' ? [python.spent] : [],
  )
  const isBare = isBarePython(design.pipeline)
  const { pipeline, files } = recordCode(
    { ...design, pipeline: withRound(withTrueNote(design.pipeline, presets), round) },
    bench.catalogueOf(design.pipeline),
  )
  const unsaved: NewRun = {
    ...notebook,
    ...{ round, fingerprint, score },
    bill: billOn(design, spent),
    name: notebook.name || pipeline.name || 'untitled',
    source: isBare ? 'python' : 'pipeline',
    suiteLabel: describeMlps(bench.conditions.suite.mlps),
    backend: isBare ? PYTHON_BACKEND : bench.evaluator.backendOf(design),
    request: { ...bench.conditions, pipeline },
    seconds: (performance.now() - bench.startedAt) / 1000,
  }
  try {
    const run = services.store.transaction(() => {
      const saved = saveRun(services.store, unsaved)
      keepRunFiles(services.store, saved.id, files)
      keepPredictions(services.store, saved.id, readingsOf(bench, design))
      return saved
    })
    // Later, when any transaction around this has ended.
    queueMicrotask(() => services.emit({ type: 'runs' }))
    return run
  } catch (error) {
    if (!(error instanceof UserError)) throw error
    const scored = `${formatScientific(score.correctedScore)} (${formatInterval(score.interval)})`
    throw new UserError(`${unsaved.name} scored ${scored}, but the run was not stored. ${error.message}`)
  }
}

export async function runPipeline(
  services: Services,
  request: RunRequest & Partial<Notebook>,
  watcher: Watcher<RunProgress>,
): Promise<Run> {
  const { pipeline, name, parentId, hypothesis, note, mark } = request
  const bench = await openBench(services, request, [pipeline], watcher)
  if (parentId) getSummary(services.store, parentId)
  const design = bench.design(pipeline)
  const [score] = await scoreAll(services, [design], bench, {
    ...watcher,
    partial: (make) => watcher.partial?.(() => ({ score: make(), runId: null })),
  })
  return keepRun(services, bench, design, score, { name, parentId, hypothesis, note, mark })
}
