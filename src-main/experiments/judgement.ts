/** The end of a fit or a training: the pipeline before and after, on MLPs that chose none of its numbers. */
import type { Judgement } from '#shared/api/experiments'
import type { Conditions } from '#shared/api/runs'
import { pair } from '#shared/contest/pairing'
import { headlineOf } from '#shared/contest/score'
import type { MlpChoice } from '#shared/contest/suite'
import { UserError } from '#shared/errors'
import { formatCount } from '#shared/format'
import type { Pipeline } from '#shared/pipeline/file'
import { wasFittedOn } from '#shared/pipeline/fit-records'
import type { Watcher } from '../runtime/jobs'
import type { Services } from '../runtime/services'
import { freshSuite, withShapeOf } from './fresh'
import { keepRun, openBench, type Bench } from './runs'
import { scoreAll } from './scoring'

/** The MLPs of `request.test`, or else `wanted` fresh ones. */
export async function openTest(
  services: Services,
  request: Conditions & { test?: MlpChoice },
  { round }: Bench,
  pipeline: Pipeline,
  wanted: number,
  watcher: Watcher,
): Promise<Bench> {
  const suite = request.test
    ? { round: withShapeOf(request.suite.round, round), mlps: request.test }
    : await freshSuite(services, request.suite, { round, pipelines: [pipeline], wanted }, watcher)
  const test = await openBench(services, { ...request, suite }, [], watcher)
  const shared = test.members.map(({ mlp }) => mlp).filter(wasFittedOn(pipeline)).length
  if (shared > 0)
    throw new UserError(
      `The test suite holds ${formatCount(shared, 'MLP')} that the pipeline is fitted on. Choose others.`,
    )
  return test
}

/** Scores both, and stores the two runs. */
export async function judge(
  services: Services,
  test: Bench,
  pipelines: [before: Pipeline, after: Pipeline],
  deed: 'fitted' | 'trained',
  watcher: Watcher,
): Promise<Judgement> {
  const designs = pipelines.map(test.design)
  const [before, after] = await scoreAll(services, designs, test, watcher)
  const name = `${pipelines[0].name.slice(0, 190)} (${deed})`
  const pairing = pair({ name: pipelines[0].name, score: before }, { name, score: after })!
  return services.store.transaction(() => {
    const beforeRunId = keepRun(services, test, designs[0], before).id
    const notebook = { name, parentId: beforeRunId, note: pairing.verdict }
    const afterRunId = keepRun(services, test, designs[1], after, notebook).id
    return { beforeRunId, afterRunId, before: headlineOf(before), after: headlineOf(after), pairing }
  })
}
