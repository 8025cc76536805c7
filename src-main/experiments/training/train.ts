/** Trains numbers and arrays on a suite, and reports on fresh MLPs. docs/training.md explains the method. */
import { hash } from 'node:crypto'
import type { Conditions } from '#shared/api/runs'
import { trainingDefaults, type TrainRequest, type Training } from '#shared/api/training'
import { fewestFreshMlps } from '#shared/contest/basis'
import type { Member } from '#shared/contest/member'
import { limitFailure } from '#shared/contest/mlp-score'
import { mean } from '#shared/contest/statistics'
import { suiteLimits, type Suite } from '#shared/contest/suite'
import { UserError } from '#shared/errors'
import { formatCount } from '#shared/format'
import { isArray } from '#shared/pipeline/arrays'
import { CORRECTOR, readyToTrain } from '#shared/pipeline/corrector'
import type { Pipeline } from '#shared/pipeline/file'
import { withFitRecords } from '#shared/pipeline/fit-records'
import { findParameter, withParameter } from '#shared/pipeline/overrides'
import { withRound } from '#shared/pipeline/round'
import { catalogueFor } from '../../own-blocks/recorded'
import type { Watcher } from '../../runtime/jobs'
import type { Services } from '../../runtime/services'
import { keepArray } from '../../store/arrays'
import { judge, openTest } from '../judgement'
import { measureOnce } from '../python/measure'
import { fitRecordOf, openBench, type Bench } from '../runs'
import { hasTruth } from '../suites'
import { Hopeless, isForValidation, lastErrorOf, type Course, type Standing } from './course'
import { descend } from './descend'
import { gather } from './gather'
import { refuseUnsuited, solveByCurvature } from './newton'
import { lessonFor, type Trained } from './parameters'
import { Shelf, readShelved, shelve } from './shelf'
import { costsOf, gatheringShare, isSolved, testCost } from './sizes'
import { Tutor } from './tutor'

/** The verdict's share of the time, the counts that it chooses among, and how much finer its truth is. */
const verdict = { share: 0.12, counts: [32, 16, 8, 4], usual: 16, finer: 4 }
const storeEverySeconds = 3

function firstStanding(trained: readonly Trained[]): Standing {
  const start = Object.fromEntries(trained.map(({ path, start }) => [path, start]))
  return {
    seconds: 0,
    taken: 0,
    pupils: [],
    start,
    equations: {},
    best: { values: start, change: 0 },
    looks: [],
    isGathered: false,
  }
}

/** The suite's MLPs, less those that the verdict will be on. */
function membersFor({ members, conditions }: Bench, test: Bench | undefined): readonly Member[] {
  const tested = new Set(test?.members.map(({ mlp }) => mlp.seed))
  const spare = !test && conditions.suite.mlps.kind === 'weights' && members.length >= 2 * fewestFreshMlps
  const left = spare ? Math.max(fewestFreshMlps, Math.floor(members.length / 8)) : 0
  const usable = members.slice(0, members.length - left).filter(({ mlp }) => !tested.has(mlp.seed))
  if (usable.length < 2)
    throw new UserError(
      `Training needs at least 2 MLPs beside those of the test, since one is kept for validation. It has ${usable.length}.`,
    )
  return usable
}

function resultOf(
  { services, request, bench, trained, standing, tutor, clock }: Course,
  pipeline: Pipeline,
): Training {
  const { pupils, best, looks, descent, solving, truth } = standing
  const validation = pupils.filter(isForValidation).length
  const from = `trained on ${formatCount(pupils.length, 'MLP')} at ${bench.round.width}×${bench.round.depth}`
  const catalogue = bench.catalogueOf(pipeline)
  const values = trained.map(({ block, parameter, path, shape, start, declaration }) => {
    const [before, data] = [findParameter(pipeline, path, catalogue).value, best.values[path]]
    const { minimum = -Infinity, maximum = Infinity } = declaration
    const after = data.every((entry, at) => entry === start[at])
      ? request.reset
        ? declaration.default
        : before
      : shape.length > 0
        ? keepArray(services.store, { shape, values: data }, from)
        : Math.min(maximum, Math.max(minimum, Number(data[0].toPrecision(6))))
    return { block, parameter, before, after }
  })
  const record = fitRecordOf({ round: bench.round, members: pupils }, trained)
  return {
    pipeline: values.reduce(
      (edited, { after }, at) => withParameter(edited, trained[at].path, after),
      withFitRecords(withRound(pipeline, bench.round), [record]),
    ),
    ...{
      values,
      loss: tutor.lesson.loss,
      steps: (descent ?? solving)?.step ?? 0,
      ranking: solving?.ranking ?? [],
      seconds: clock(),
      looks: [...looks],
      report: null,
    },
    mlps: { training: pupils.length - validation, validation },
    truth: {
      samples: truth?.samples ?? null,
      noiseFloor: mean(pupils.map(({ noiseFloor }) => noiseFloor)),
      error: lastErrorOf(pupils),
    },
  }
}

/** An untrained corrector only costs, so the verdict is against the pipeline without it. */
function baselineOf(pipeline: Pipeline): Pipeline {
  const isIdle = ({ type, parameters }: Pipeline['blocks'][number]): boolean =>
    type === CORRECTOR && !Object.values(parameters).some(isArray)
  return {
    ...pipeline,
    blocks: pipeline.blocks.map((block) => (isIdle(block) ? { ...block, bypass: true } : block)),
  }
}

/** The most fresh MLPs that the verdict's time allows. Those whose truth is at hand cost little. */
async function testFor(
  course: Course,
  conditions: Conditions,
  trainedPipeline: Pipeline,
  watcher: Watcher,
): Promise<Bench> {
  const { services, bench, standing, secondsAllowed } = course
  const open = (wanted: number): Promise<Bench> =>
    openTest(services, conditions, bench, trainedPipeline, wanted, watcher)
  if (secondsAllowed === Infinity) return open(verdict.usual)
  const secondsEach = ((standing.descent ?? standing.solving)?.startedAt ?? standing.seconds) / standing.taken
  const allowed = Math.max(
    verdict.share * secondsAllowed,
    secondsAllowed / (1 - verdict.share) - course.clock(),
  )
  for (const count of verdict.counts) {
    const test = await open(count)
    const costs = test.members.map((member) =>
      testCost(course, hasTruth(services, member, conditions.truth) ? 0 : (conditions.truth.samples ?? 0)),
    )
    if (secondsEach * costs.length * mean(costs) <= allowed) return test
  }
  return open(fewestFreshMlps)
}

export async function train(
  services: Services,
  request: TrainRequest,
  watcher: Watcher<Training>,
): Promise<Training> {
  const startedAt = performance.now()
  const catalogue = catalogueFor(services, request.pipeline)
  const blocks = request.parameters.map(({ block }) => block)
  const pipeline = readyToTrain(request.pipeline, (type) => catalogue.get(type)?.declaration, blocks)
  const { mlps } = request.suite
  const suite: Suite = {
    ...request.suite,
    mlps: mlps ?? { kind: 'seed', seed: trainingDefaults.seed, count: suiteLimits.mlps },
  }
  const conditions = { ...request, suite }
  const bench = await openBench(services, conditions, [pipeline], watcher)
  await measureOnce(bench, pipeline, watcher)
  const overLimit = limitFailure(bench.design(pipeline).bill, bench.round)
  if (overLimit)
    throw new UserError(`The grader would zero this pipeline however it is trained: ${overLimit.message}.`)
  const { lesson, trained } = lessonFor(
    { pipeline, round: bench.round, catalogue: bench.catalogueOf(pipeline), loss: request.loss },
    request,
  )
  refuseUnsuited({ request, trained }, lesson)
  const members = membersFor(
    bench,
    request.test && (await openTest(services, conditions, bench, pipeline, 0, watcher)),
  )

  const tutor = new Tutor(services, bench, lesson, watcher.signal)
  const shelf = new Shelf(services.home)
  const { pipeline: _, ...settings } = conditions
  const starts = trained.map(({ start }) => hash('sha1', start))
  const folder = `standing-${hash('sha1', JSON.stringify([tutor.key, lesson.frozen?.key, starts, settings, members[0].mlp]))}`
  const path = shelf.pathOf(folder, 'standing')
  const stopped = readShelved<Standing>(path)
  const standing = stopped ?? firstStanding(trained)
  if (stopped)
    services.emit({ type: 'notice', message: 'This training was stopped earlier, and goes on from there.' })
  const earlier = standing.seconds
  const clock = (): number => earlier + (performance.now() - startedAt) / 1000
  const seconds = request.seconds ?? (mlps ? Infinity : trainingDefaults.seconds)

  let [storeAt, shown, furthest] = [clock() + storeEverySeconds, 0, 0]
  function store(): void {
    standing.seconds = clock()
    shelve(path, standing)
    storeAt = clock() + Math.max(storeEverySeconds, 50 * (clock() - standing.seconds))
  }
  const course: Course = {
    ...{ services, request, bench, tutor, trained, standing, clock },
    watcher: { signal: watcher.signal, progress: watcher.progress },
    costs: costsOf(lesson),
    secondsAllowed: seconds * (1 - verdict.share),
    report(label, fraction) {
      const before = standing.isGathered ? gatheringShare(course) : 0
      furthest = Math.max(
        furthest,
        clock() / seconds,
        (1 - verdict.share) * (before + (1 - before) * fraction) || 0,
      )
      watcher.progress({ fraction: Math.min(furthest, 1 - verdict.share), label })
      if (clock() >= storeAt) store()
      if (standing.looks.length === shown) return
      shown = standing.looks.length
      watcher.partial?.(() => resultOf(course, pipeline))
    },
  }

  try {
    if (!standing.isGathered) await gather(course, members)
    // They are large, and have done their work.
    standing.equations = {}
    if (!isSolved(course)) await (request.method === 'newton' ? solveByCurvature : descend)(course)
    store()
    const result = resultOf(course, pipeline)
    watcher.partial?.(() => result)
    const testing: Watcher = {
      signal: watcher.signal,
      progress: ({ fraction, label }) =>
        watcher.progress({
          fraction: 1 - verdict.share * (1 - (fraction ?? 0)),
          label: `Fresh MLPs: ${label}`,
        }),
    }
    const { samples } = standing.truth!
    const isChosenHere = samples !== undefined && request.truth.samples === undefined
    const tested = {
      ...conditions,
      truth: isChosenHere ? { ...request.truth, samples: verdict.finer * samples } : request.truth,
    }
    const test = await testFor(course, tested, result.pipeline, testing)
    const report = await judge(
      services,
      test,
      [baselineOf(request.pipeline), result.pipeline],
      'trained',
      testing,
    )
    shelf.remove(folder)
    return { ...result, report, seconds: clock() }
  } catch (error) {
    // After any other failure, such as a lost worker, it goes on from what was last stored.
    if (watcher.signal.aborted) store()
    else if (error instanceof Hopeless) shelf.remove(folder)
    throw error
  } finally {
    tutor.close()
  }
}
