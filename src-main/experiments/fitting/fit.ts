/** Tunes parameters on training MLPs, and reports on fresh ones. */
import type { Fit, FitRequest } from '#shared/api/experiments'
import { UserError } from '#shared/errors'
import { formatPercent } from '#shared/format'
import { withFitRecords } from '#shared/pipeline/fit-records'
import { withRound } from '#shared/pipeline/round'
import { catalogueFor } from '../../own-blocks/recorded'
import { judge, openTest } from '../judgement'
import type { Watcher } from '../../runtime/jobs'
import { fitRecordOf, openBench } from '../runs'
import type { Services } from '../../runtime/services'
import { measureOnce } from '../python/measure'
import { tutorFor } from './gradients'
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
  const test = await openTest(services, request, bench, recorded, bench.members.length, training)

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
  const tutor = tutorFor(services, request, bench, knobs, watcher.signal)
  try {
    const objective = await objectiveOf(services, request, bench, knobs, training, tutor)
    for await (best of search(objective, knobs, maxSteps)) {
      history.push(best.score)
      watcher.partial?.(() => resultAt(best))
    }
  } finally {
    tutor?.close()
  }
  if (best.score === Infinity)
    throw new UserError(
      `No values were found at which the pipeline runs within C/B ${formatPercent(request.maxUtilization)}. It starts at ${formatPercent(bench.design(pipeline).bill.utilization)}.`,
    )

  const result = resultAt(best)
  const testing = during(() => 'Fresh MLPs')
  return { ...result, report: await judge(services, test, [pipeline, result.pipeline], 'fitted', testing) }
}
