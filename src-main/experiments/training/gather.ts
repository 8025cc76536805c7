/** The first part of a training: it takes MLPs, bakes their truth, and solves what is linear as they come. */
import type { Member } from '#shared/contest/member'
import type { Failure } from '#shared/contest/score-types'
import { mean } from '#shared/contest/statistics'
import { UserError } from '#shared/errors'
import { formatCount } from '#shared/format'
import { truthOf } from '../suites'
import { FIGURES, isForValidation, validate, type Course } from './course'
import { layerWeights } from './losses'
import { copyOf, type Values } from './parameters'
import { firstCaution, regress } from './regression'
import { chooseTruth, gatheringShare } from './sizes'
import { isFailure, type Example, type Results } from './tutor'

const batchSize = { first: 8, most: 32 }
/** The regression is solved again each time that the MLPs have grown by this factor. */
const growth = 1.6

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

export async function gather(course: Course, suite: readonly Member[]): Promise<void> {
  const { standing, tutor, services, clock, secondsAllowed } = course
  const members = suite.slice(0, Math.max(batchSize.first, tutor.capacity))
  if (!standing.truth) {
    const watcher = { ...course.watcher, progress: () => course.report('Choosing the truth', 0) }
    standing.truth = await chooseTruth({ ...course, watcher }, members)
  }
  const share = gatheringShare(course)
  const solvedOn = (): number => standing.looks.at(-1)?.mlps ?? 0
  const isLinear = tutor.lesson.regressions.length > 0
  let count = batchSize.first
  do {
    const [startedAt, batch] = [clock(), members.slice(standing.taken, standing.taken + count)]
    const stage = `Baking and reading MLP ${standing.taken + batch.length}`
    course.report(stage, (share * standing.taken) / members.length)
    const failure = await take(course, batch, stage)
    const judges = standing.pupils.filter(isForValidation).length
    if (
      failure &&
      (2 * standing.pupils.length <= standing.taken || judges === 0 || judges === standing.pupils.length)
    )
      throw new UserError(
        `Before any training, the pipeline fails on ${standing.taken - standing.pupils.length} of ${formatCount(standing.taken, 'MLP')}: ${failure.message}.`,
      )
    const secondsEach = (clock() - startedAt) / batch.length
    if (isLinear && standing.pupils.length >= growth * solvedOn()) await solve(course)
    // Stored truth is quick, and the next may not be.
    const most = Math.min(2 * count, Math.max(batchSize.most, 4 * services.runner.size))
    count = Math.min(most, Math.floor((share * secondsAllowed - clock()) / secondsEach))
  } while (count >= Math.min(2, tutor.lanes) && standing.taken < members.length)
  if (isLinear && standing.pupils.length > solvedOn()) await solve(course)
  if (standing.taken === members.length && members.length < suite.length)
    services.emit({
      type: 'notice',
      message: `The disk had room for the features of only ${formatCount(members.length, 'MLP')}.`,
    })
  standing.isGathered = true
}
