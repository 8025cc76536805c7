/** The first part of a training: it takes MLPs, bakes their truth, and solves what is linear as they come. */
import type { Member } from '#shared/contest/member'
import type { Failure } from '#shared/contest/score-types'
import { mean } from '#shared/contest/statistics'
import { formatCount, formatInteger } from '#shared/format'
import { hasTruth, truthOf } from '../suites'
import { FIGURES, Hopeless, isForValidation, validate, type Course } from './course'
import { layerWeights } from './losses'
import { copyOf, type Values } from './parameters'
import { firstCaution, regress } from './regression'
import { chooseTruth, gatheringShare } from './sizes'
import { isFailure, type Example, type Results } from './tutor'

const batchSize = { first: 8, most: 32 }
/** The regression is solved again each time that the MLPs have grown by this factor. */
const growth = 1.6
/** Where every layer's means are real, each loss is about as large as the last layer's MSE. */
const fillerRatio = 50

/** A table that an earlier training has measured stays, since the other weights rely on it. */
async function withScalings(
  { tutor, standing: { start } }: Course,
  examples: readonly Example[],
): Promise<Values> {
  const tallies = tutor.lesson.scalings.filter(({ path }) => start[path].every((entry) => entry === 0))
  const values = copyOf(start)
  if (tallies.length === 0) return values
  const names = tallies.map(({ result }) => result)
  const sound = (await tutor.run(examples, start, names)).filter(
    (outcome): outcome is Results => !isFailure(outcome),
  )
  for (const { path, row, result } of sound.length > 0 ? tallies : []) {
    const count = sound[0][result].length / 2
    for (let feature = 0; feature < count; feature++) {
      const [centre, square] = [feature, count + feature].map((at) =>
        mean(sound.map((each) => each[result][at])),
      )
      const spread = Math.sqrt(Math.max(0, square - centre ** 2))
      const isConstant = spread <= 1e-5 * Math.abs(centre)
      const scale = 1 / ((isConstant ? centre : spread) || Infinity)
      values[path][2 * row * count + feature] = scale
      values[path][(2 * row + 1) * count + feature] = isConstant ? 0 : -centre * scale
    }
  }
  return values
}

function addEquations({ tutor, standing }: Course, example: Example, results: Results): void {
  for (const { path, row, result } of tutor.lesson.regressions) {
    const gram = results[result]
    const { layers } = (standing.equations[path] ??= { layers: [], caution: firstCaution })
    if (!layers.some((layer) => layer.row === row))
      layers.push({ row, training: new Float64Array(gram.length), validation: new Float64Array(gram.length) })
    const total = layers.find((layer) => layer.row === row)![
      isForValidation(example) ? 'validation' : 'training'
    ]
    for (let at = 0; at < gram.length; at++) total[at] += gram[at]
  }
}

/** Gives why the pipeline failed on one of them, if it did. */
async function take(course: Course, members: readonly Member[], stage: string): Promise<Failure | undefined> {
  const { services, request, tutor, standing, watcher } = course
  const quiet = { ...watcher, progress: () => course.report(stage, NaN) }
  const truths = await truthOf(services, members, { ...request, truth: standing.truth! }, quiet)
  const examples = members.map(({ mlp }, at) => ({
    mlp,
    place: standing.taken + at,
    truth: Float32Array.from(truths[at].means),
  }))
  await tutor.prepare(
    members.map(({ mlp }) => mlp),
    quiet,
  )
  const start = standing.taken === 0 ? await withScalings(course, examples) : standing.start
  const outcomes = await tutor.run(examples, start, [
    ...FIGURES,
    ...tutor.lesson.regressions.map(({ result }) => result),
  ])

  if (standing.taken === 0) Object.assign(standing, { start, best: { values: start, change: 0 } })
  standing.taken += members.length
  outcomes.forEach((results, at) => {
    if (isFailure(results)) return
    const [loss, lastLayer, noiseFloor] = [
      results.loss[0],
      results.lastLayer[0],
      truths[at].noiseFloors.at(-1)!,
    ]
    standing.pupils.push({ ...examples[at], loss, lastLayer, noiseFloor })
    addEquations(course, examples[at], results)
  })
  return outcomes.find(isFailure)
}

async function solve(course: Course): Promise<void> {
  const { standing, bench } = course
  const values = copyOf(standing.start)
  const cautions: Record<string, typeof firstCaution> = {}
  for (const [path, { layers, caution: from }] of Object.entries(standing.equations)) {
    const { solution, caution } = await regress(layers, layerWeights('new-errors', bench.round.depth), from)
    cautions[path] = caution
    layers.forEach(({ row }, at) =>
      solution[at].forEach((weight, place, { length }) => (values[path][row * length + place] += weight)),
    )
  }
  const { change, look, failure } = await validate(course, values)
  for (const path in cautions) standing.equations[path].caution = cautions[path]
  // Not the best of all looks: the validation MLPs have changed since the last.
  standing.best = change < 0 ? { values, change } : { values: standing.start, change: 0 }
  if (!failure) standing.looks.push({ ...look, step: 0, training: null })
}

/** As many as have been taken, within limits. Under a time limit, as many as the last batch says will fit. */
function nextBatch(course: Course, members: readonly Member[], last?: Pace): readonly Member[] {
  const { services, standing, tutor, secondsAllowed, clock } = course
  const most = Math.max(batchSize.most, 4 * services.runner.size)
  const batch = members.slice(
    standing.taken,
    standing.taken + Math.min(most, Math.max(batchSize.first, standing.taken)),
  )
  if (secondsAllowed === Infinity || standing.taken === 0) return batch
  const seconds = gatheringShare(course) * secondsAllowed - clock()
  const count = Math.floor(seconds / (last?.secondsEach ?? clock() / standing.taken))
  // Stored truth says nothing of how long a bake takes.
  const unbaked = last?.baked ? -1 : batch.findIndex((member) => !hasTruth(services, member, standing.truth!))
  return count < Math.min(2, tutor.lanes)
    ? []
    : batch.slice(0, Math.min(count, unbaked < 0 ? Infinity : unbaked || 2 * tutor.lanes))
}

interface Pace {
  secondsEach: number
  baked: boolean
}

function refuseFailures({ standing: { pupils, taken } }: Course, { message }: Failure): void {
  const judges = pupils.filter(isForValidation).length
  if (2 * pupils.length > taken && judges > 0 && judges < pupils.length) return
  throw new Hopeless(
    `Before any training, the pipeline fails on ${taken - pupils.length} of ${formatCount(taken, 'MLP')}: ${message}.`,
  )
}

/** The loss would be all about those layers, and training would trade the last one for them. */
function refuseFiller({ standing: { pupils } }: Course): void {
  const ratio = mean(pupils.map(({ loss }) => loss)) / mean(pupils.map(({ lastLayer }) => lastLayer))
  if (ratio > fillerRatio)
    throw new Hopeless(
      `The earlier layers' means look like filler: the loss is ${formatInteger(ratio)} times the last layer's MSE. Give real means for every layer, or choose the loss "last".`,
    )
}

export async function gather(course: Course, suite: readonly Member[]): Promise<void> {
  const { standing, tutor, services, clock } = course
  const members = suite.slice(0, Math.max(batchSize.first, tutor.capacity))
  if (!standing.truth) {
    const watcher = { ...course.watcher, progress: () => course.report('Choosing the truth', 0) }
    standing.truth = await chooseTruth({ ...course, watcher }, members)
  }
  let pace: Pace | undefined
  for (;;) {
    const batch = nextBatch(course, members, pace)
    const solvedOn = standing.looks.at(-1)?.mlps ?? 0
    const isDue = standing.pupils.length > (batch.length > 0 ? growth : 1) * solvedOn
    if (isDue && tutor.lesson.regressions.length > 0) await solve(course)
    if (batch.length === 0) break

    const stage = `Baking and reading MLPs ${standing.taken + 1} to ${standing.taken + batch.length}`
    course.report(stage, (gatheringShare(course) * standing.taken) / members.length)
    const startedAt = clock()
    const baked = batch.some((member) => !hasTruth(services, member, standing.truth!))
    const failure = await take(course, batch, stage)
    if (failure) refuseFailures(course, failure)
    refuseFiller(course)
    pace = { secondsEach: (clock() - startedAt) / batch.length, baked }
  }
  if (standing.taken === members.length && members.length < suite.length) {
    const message = `The disk had room for the features of only ${formatCount(members.length, 'MLP')}.`
    services.emit({ type: 'notice', message })
  }
  standing.isGathered = true
}
