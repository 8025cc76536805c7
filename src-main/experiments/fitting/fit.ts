/** Tunes parameters on training MLPs, and reports on fresh ones. */
import type { Fit, FitRequest } from '#shared/api/experiments'
import { pair } from '#shared/contest/pairing'
import { headlineOf } from '#shared/contest/score'
import { UserError } from '#shared/errors'
import { formatCount, formatPercent } from '#shared/format'
import { wasFittedOn, withFitRecords } from '#shared/pipeline/fit-records'
import { withRound } from '#shared/pipeline/round'
import { catalogueFor } from '../../own-blocks/recorded'
import { freshSuite, withShapeOf } from '../fresh'
import { scoreAll } from '../scoring'
import type { Watcher } from '../../runtime/jobs'
import { fitRecordOf, keepRun, openBench } from '../runs'
import type { Services } from '../../runtime/services'
import { measureOnce } from '../python/measure'
import { knobsOf, withValues } from './knobs'
import { objectiveOf } from './objective'
import { search, type Point } from './search'

export async function fit(services: Services, request: FitRequest, watcher: Watcher<Fit>): Promise<Fit> {
  const { pipeline, target, parameters, maxSteps } = request
  const knobs = knobsOf(request, catalogueFor(services, pipeline))
  const history: number[] = []
  const during = (stage: () => string): Watcher => ({
    signal: watcher.signal,
    progress: ({ fraction, label }) => watcher.progress({ fraction, label: `${stage()}: ${label}` }),
  })
  const training = during(() => `Step ${history.length}`)
  const bench = await openBench(services, request, target ? [pipeline, target] : [pipeline], training)
  await measureOnce(bench, pipeline, training)
  const recorded = withFitRecords(withRound(pipeline, bench.round), [fitRecordOf(bench, parameters)])
  const suite = request.test
    ? { round: withShapeOf(request.suite.round, bench.round), mlps: request.test }
    : await freshSuite(
        services,
        request.suite,
        { round: bench.round, pipelines: [recorded], wanted: bench.members.length },
        training,
      )
  const test = await openBench(services, { ...request, suite }, [], training)
  const shared = test.members.map(({ mlp }) => mlp).filter(wasFittedOn(recorded)).length
  if (shared > 0)
    throw new UserError(
      `The test suite holds ${formatCount(shared, 'MLP')} that the pipeline is fitted on. Choose others.`,
    )

  const resultAt = ({ values }: Point): Fit => ({
    pipeline: withValues(recorded, knobs, values),
    values: parameters.map(({ block, parameter }, at) => ({
      block,
      parameter,
      before: knobs[at].start,
      after: values[at],
    })),
    history: history.filter(Number.isFinite),
    report: null,
  })
  let best!: Point
  for await (best of search(await objectiveOf(services, request, bench, knobs, training), knobs, maxSteps)) {
    history.push(best.score)
    watcher.partial?.(() => resultAt(best))
  }
  if (best.score === Infinity)
    throw new UserError(
      `No values were found at which the pipeline runs within C/B ${formatPercent(request.maxUtilization)}. It starts at ${formatPercent(bench.design(pipeline).bill.utilization)}.`,
    )

  const result = resultAt(best)
  const designs = [pipeline, result.pipeline].map(test.design)
  const [before, after] = await scoreAll(
    services,
    designs,
    test,
    during(() => 'Fresh MLPs'),
  )
  const name = `${pipeline.name.slice(0, 190)} (fitted)`
  const pairing = pair({ name: pipeline.name, score: before }, { name, score: after })!
  return services.store.transaction(() => {
    const beforeRunId = keepRun(services, test, designs[0], before).id
    const afterRunId = keepRun(services, test, designs[1], after, {
      name,
      parentId: beforeRunId,
      note: pairing.verdict,
    }).id
    return {
      ...result,
      report: { beforeRunId, afterRunId, before: headlineOf(before), after: headlineOf(after), pairing },
    }
  })
}
