/** Scores a pipeline at every combination of some parameters' values, each against the pipeline as it stands. */
import type { Sweep, SweepPoint, SweepRequest } from '#shared/api/studies'
import { pairInFamily } from '#shared/contest/family'
import { headlineOf } from '#shared/contest/score'
import { roundLabel } from '#shared/contest/suite'
import { UserError } from '#shared/errors'
import { withFitRecords } from '#shared/pipeline/fit-records'
import type { Watcher } from '../../runtime/jobs'
import type { Services } from '../../runtime/services'
import { fitRecordOf, keepRun, openBench } from '../runs'
import { keepStudy } from './keep'
import { combinations, pipelineAt, scoreVariants, settingsAt, type Scored, type Variant } from './variants'

export async function sweep(
  services: Services,
  request: SweepRequest,
  watcher: Watcher<Sweep>,
): Promise<Sweep> {
  const { pipeline, axes } = request
  const bench = await openBench(services, request, [], watcher)
  const grid = combinations(axes.map(({ values }) => values))
  const recorded = { ...request, pipeline: withFitRecords(pipeline, [fitRecordOf(bench, axes)]) }
  const points: SweepPoint[] = []
  let baseline: Variant | undefined
  let valid: Scored | undefined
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
    const { score } = (valid = variant)
    if (score.failedMlps === 0 && score.correctedScore < (best?.score.correctedScore ?? Infinity))
      best = { ...variant, index: points.length }
    const paired = typeof baseline === 'object' && {
      pairing: pairInFamily(baseline.score, score, grid.length),
    }
    return { values, score: headlineOf(score), problem: null, ...paired }
  }

  const pipelines = [pipeline, ...grid.map((values) => pipelineAt(recorded, values))]
  for await (const variants of scoreVariants(services, bench, pipelines, watcher)) {
    baseline ??= variants.shift()
    for (const variant of variants) points.push(pointOf(variant))
    watcher.partial?.(soFar)
  }

  if (!valid) throw new UserError(points[0].problem!)
  const { design } = typeof baseline === 'object' ? baseline : valid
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
