/** Scores a pipeline at every combination of some parameters' values. What the points share is computed once. */
import { setImmediate } from 'node:timers/promises'
import {
  experimentLimits,
  type Sweep,
  type SweepPoint,
  type SweepRequest,
  type SweepValue,
} from '#shared/api/experiments'
import { pathOf } from '#shared/api/method'
import { headlineOf } from '#shared/contest/score'
import type { Score } from '#shared/contest/score-types'
import { sum } from '#shared/contest/statistics'
import { roundLabel } from '#shared/contest/suite'
import { UserError } from '#shared/errors'
import { formatInteger, formatNumber } from '#shared/format'
import { withFitRecords } from '#shared/pipeline/fit-records'
import { findParameter, withParameter } from '#shared/pipeline/overrides'
import { PipelineError } from '#shared/pipeline/validate'
import { catalogueFor } from '../own-blocks/recorded'
import { saveSweep } from '../store/sweeps'
import type { Design } from '../runtime/design'
import { scoreAll } from './scoring'
import type { Watcher } from '../runtime/jobs'
import { fitRecordOf, keepRun, openBench } from './runs'
import type { Services } from '../runtime/services'

/** Points scored together share each MLP's weights, and the curve grows between groups. */
const pointsAtOnce = 16
/** Bounds the memory of programs that are traced and not yet scored. */
const nodesAhead = 200_000

export function checkSweep(services: Services, { pipeline, axes }: SweepRequest): void {
  const paths = axes.map(pathOf)
  for (const [index, path] of paths.entries()) {
    findParameter(pipeline, path, catalogueFor(services, pipeline))
    if (paths.indexOf(path) < index) throw new UserError(`${path} is swept twice.`)
  }
  const count = axes.reduce((product, { values }) => product * values.length, 1)
  if (count > experimentLimits.sweepPoints)
    throw new UserError(
      `The grid has ${formatInteger(count)} points, and the limit is ${formatInteger(experimentLimits.sweepPoints)}.`,
    )
}

export async function sweep(
  services: Services,
  request: SweepRequest,
  watcher: Watcher<Sweep>,
): Promise<Sweep> {
  checkSweep(services, request)
  const { pipeline, axes } = request
  const bench = await openBench(services, request, [], watcher)
  const grid = axes.reduce<SweepValue[][]>(
    (rows, { values }) => rows.flatMap((row) => values.map((value) => [...row, value])),
    [[]],
  )
  const recorded = withFitRecords(pipeline, [fitRecordOf(bench, axes)])
  const points: SweepPoint[] = []
  let best: { index: number; design: Design; score: Score } | undefined
  const soFar = (): Sweep => ({
    ...{ request: { ...request, pipeline: recorded }, id: null, bestRunId: null },
    createdAt: new Date().toISOString(),
    roundLabel: roundLabel(bench.round),
    points: [...points],
    best: best?.index ?? null,
    notices: best?.score.notices ?? [],
  })
  function designAt(values: SweepValue[]): Design | string {
    try {
      return bench.design(
        axes.reduce((edited, axis, index) => withParameter(edited, pathOf(axis), values[index]), recorded),
      )
    } catch (error) {
      if (error instanceof PipelineError) return error.message
      throw error
    }
  }

  const ready: (Design | string)[] = []
  /** Uses the wait for the workers, and yields between traces so that the window's meter stays live. */
  async function traceAhead(first: number, isWaiting: () => boolean): Promise<void> {
    const nodes = (): number =>
      sum(ready.map((design) => (typeof design === 'string' ? 0 : design.program.nodes.length)))
    while (
      first + ready.length < grid.length &&
      (ready.length === 0 || (isWaiting() && nodes() < nodesAhead))
    )
      ready.push(await setImmediate(designAt(grid[first + ready.length]), { signal: watcher.signal }))
  }

  await traceAhead(0, () => false)
  while (ready.length > 0) {
    const first = points.length
    const traced = ready.splice(0, pointsAtOnce)
    const designs = traced.filter((design) => typeof design !== 'string')
    let isScoring = true
    const scoring = scoreAll(services, designs, bench, {
      signal: watcher.signal,
      progress: ({ fraction, label }) =>
        watcher.progress({
          fraction: (first + (fraction ?? 0) * traced.length) / grid.length,
          label: `Point ${first + 1} of ${grid.length}: ${label}`,
        }),
    }).finally(() => (isScoring = false))
    const [scores] = await Promise.all([scoring, traceAhead(first + traced.length, () => isScoring)])
    for (const design of traced) {
      const values = grid[points.length]
      if (typeof design === 'string') {
        points.push({ values, score: null, problem: design })
        continue
      }
      const score = scores[designs.indexOf(design)]
      if (score.failedMlps === 0 && score.correctedScore < (best?.score.correctedScore ?? Infinity))
        best = { index: points.length, design, score }
      points.push({ values, score: headlineOf(score), problem: null })
    }
    watcher.partial?.(soFar)
  }

  if (points.every(({ problem }) => problem)) throw new UserError(points[0].problem!)
  if (!best) return saveSweep(services.store, soFar())
  const { index, design, score } = best
  const setting = grid[index].map(
    (value, axis) => `${pathOf(axes[axis])}=${typeof value === 'number' ? formatNumber(value) : value}`,
  )
  return services.store.transaction(() => {
    const { id: bestRunId } = keepRun(services, bench, design, score, {
      name: `${pipeline.name} ${setting.join(' ')}`.slice(0, 200),
      note: `The best of a sweep's ${grid.length} points. It was chosen on these MLPs, so confirm it on others.`,
    })
    return saveSweep(services.store, { ...soFar(), bestRunId })
  })
}
