/** Scores a pipeline at every combination of some parameters' values, each against the pipeline as it stands. */
import { setImmediate } from 'node:timers/promises'
import type { Sweep, SweepPoint, SweepRequest } from '#shared/api/studies'
import { pairInFamily } from '#shared/contest/family'
import { headlineOf } from '#shared/contest/score'
import { roundLabel } from '#shared/contest/suite'
import { UserError } from '#shared/errors'
import type { Pipeline } from '#shared/pipeline/file'
import { withFitRecords } from '#shared/pipeline/fit-records'
import type { Design } from '../../runtime/design'
import type { Watcher } from '../../runtime/jobs'
import type { Services } from '../../runtime/services'
import { fitRecordOf, keepRun, openBench, type Bench } from '../runs'
import { keepStudy } from './keep'
import {
  combinations,
  designOrProblem,
  pipelineAt,
  scoreVariants,
  settingsAt,
  type Scored,
  type Variant,
} from './variants'

/** A grid with no valid point is refused before any truth is baked for it. */
async function firstValid(bench: Bench, variants: Pipeline[], { signal }: Watcher<Sweep>): Promise<Design> {
  let problem: string | undefined
  for (const variant of variants) {
    const design = await setImmediate(designOrProblem(bench, variant), { signal })
    if (typeof design !== 'string') return design
    problem ??= design
  }
  throw new UserError(problem!)
}

export async function sweep(
  services: Services,
  request: SweepRequest,
  watcher: Watcher<Sweep>,
): Promise<Sweep> {
  const { pipeline, axes } = request
  const bench = await openBench(services, request, [], watcher)
  const grid = combinations(axes.map(({ values }) => values))
  const recorded = { ...request, pipeline: withFitRecords(pipeline, [fitRecordOf(bench, axes)]) }
  const variants = grid.map((values) => pipelineAt(recorded, values))
  const valid = await firstValid(bench, variants, watcher)
  const points: SweepPoint[] = []
  let baseline: Variant | undefined
  let best: (Scored & { index: number }) | undefined
  const soFar = (): Sweep => ({
    ...{ request: recorded, id: null, bestRunId: null },
    createdAt: new Date().toISOString(),
    roundLabel: roundLabel(bench.round),
    ...(typeof baseline === 'object' && { baseline: headlineOf(baseline.score) }),
    points: [...points],
    best: best?.index ?? null,
    notices: best?.score.notices ?? [],
  })

  function pointOf(variant: Variant): SweepPoint {
    const values = grid[points.length]
    if (typeof variant === 'string') return { values, score: null, problem: variant }
    const { score } = variant
    if (score.failedMlps === 0 && score.correctedScore < (best?.score.correctedScore ?? Infinity))
      best = { ...variant, index: points.length }
    const paired = typeof baseline === 'object' && {
      pairing: pairInFamily(baseline.score, score, grid.length),
    }
    return { values, score: headlineOf(score), problem: null, ...paired }
  }

  for await (const group of scoreVariants(services, bench, [pipeline, ...variants], watcher)) {
    baseline ??= group.shift()
    for (const variant of group) points.push(pointOf(variant))
    watcher.partial?.(soFar)
  }

  const design = typeof baseline === 'object' ? baseline.design : valid
  return services.store.transaction(() => {
    const run =
      best &&
      keepRun(services, bench, best.design, best.score, {
        name: `${pipeline.name} ${settingsAt(axes, grid[best.index]).join(' ')}`.slice(0, 200),
        note: `The best of a sweep's ${grid.length} points. It was chosen on these MLPs, so confirm it on others.`,
      })
    return keepStudy(services, 'sweep', { ...soFar(), bestRunId: run?.id ?? null }, bench, design)
  })
}
