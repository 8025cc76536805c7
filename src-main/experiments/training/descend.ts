/** The second part of a training: steps along the slopes, with a look at the validation MLPs now and then. */
import { dot, mean, sum } from '#shared/contest/statistics'
import { formatFactor, formatInteger } from '#shared/format'
import { Generator } from '#shared/random/generator'
import {
  Hopeless,
  errorOf,
  freshDraw,
  isForValidation,
  validate,
  weightOf,
  type Course,
  type Descent,
  type Pupil,
} from './course'
import { spanOf } from './entries'
import { freedomOf, groupOf, move, observe, refresh, type Group } from './optimiser'
import { copyOf, type Trained, type Values } from './parameters'
import { epochs } from './sizes'
import { isFailure, type Results } from './tutor'

/**
 * What the steps' jitter adds to the loss at their longest: between these shares of the error that is left, and
 * otherwise this share of what solving each batch exactly would add.
 */
const jitter = { least: 0.005, most: 0.1, ofExact: 0.2 }
/** The longest step, as a share of an array's usual entry or of a number's useful range. */
const stride = { array: 0.02, number: 0.01 }
/** These only measure the slopes' spread. */
const stillSteps = 4
const fewestSteps = 300
const looks = { count: 20, patience: 5 }
/** Each lowers the steps by `caution`. */
const setbacks = { most: 4, caution: 0.2, worse: 0.5 }

/** Parameters whose entries lie end to end in one group: each array alone, and all the numbers together. */
function teamsOf({ trained, tutor }: Course): Trained[][] {
  const stepped = trained.filter(({ path }) => tutor.lesson.stepped.includes(path))
  const numbers = stepped.filter(({ shape }) => shape.length === 0)
  const arrays = stepped.filter(({ shape }) => shape.length > 0).map((array) => [array])
  return numbers.length > 0 ? [...arrays, numbers] : arrays
}

function groupFor(team: readonly Trained[], values: Values): Group {
  const [{ shape, path }] = team
  if (shape.length > 0) {
    const usual = Math.sqrt(dot(values[path], values[path]) / values[path].length)
    return groupOf(
      shape.at(-1)!,
      new Float32Array(values[path].length).fill(stride.array * usual || Infinity),
    )
  }
  return groupOf(
    team.length,
    Float32Array.from(team, (number) => stride.number * spanOf(number, values[number.path][0])),
  )
}

function freshStart(
  course: Course,
  step: number,
): Pick<Descent, 'values' | 'average' | 'groups' | 'firstStep'> {
  const { values } = course.standing.best
  const groups = teamsOf(course).map((team) => groupFor(team, values))
  return { values: copyOf(values), average: copyOf(values), groups, firstStep: step }
}

/** Each pass takes the MLPs in an order of its own, and each turn has a draw of its own. */
function batches(pupils: readonly Pupil[], size: number): (step: number) => Pupil[] {
  let shuffled = { epoch: -1, pupils }
  return (step) =>
    Array.from({ length: size }, (_, at) => {
      const turn = step * size + at
      const epoch = Math.floor(turn / pupils.length)
      if (shuffled.epoch !== epoch) {
        const keys = Generator.fromSeed(epoch).standardNormal(pupils.length, 'float64')
        shuffled = {
          epoch,
          pupils: [...pupils.keys()].sort((a, b) => keys[a] - keys[b]).map((place) => pupils[place]),
        }
      }
      return { ...shuffled.pupils[turn % pupils.length], draw: freshDraw(turn) }
    })
}

function slopeOf(team: readonly Trained[], batch: readonly Results[], usualLoss: number): Float64Array {
  const slope = new Float64Array(sum(team.map(({ start }) => start.length)))
  for (const results of batch) {
    const weight = weightOf(results, usualLoss) / batch.length
    let to = 0
    for (const { path } of team) {
      const data = results[path]
      for (let at = 0; at < data.length; at++) slope[to++] += weight * data[at]
    }
  }
  return slope
}

function moveTeam(team: readonly Trained[], group: Group, values: Values, size: number, reach: number): void {
  if (team[0].shape.length > 0) return move(group, values[team[0].path], size, reach)
  const numbers = Float32Array.from(team, ({ path }) => values[path][0])
  move(group, numbers, size, reach)
  team.forEach(({ path, declaration: { minimum = -Infinity, maximum = Infinity } }, at) => {
    values[path][0] = Math.min(maximum, Math.max(minimum, numbers[at]))
  })
}

function follow(average: Values, values: Values, share: number): void {
  for (const path in values) {
    const [mixed, latest] = [average[path], values[path]]
    for (let at = 0; at < latest.length; at++) mixed[at] += share * (latest[at] - mixed[at])
  }
}

/** Goes back to the best values, with shorter steps. */
function setBack(course: Course, descent: Descent, cause: string): void {
  Object.assign(descent, freshStart(course, descent.step), { change: 0, seen: 0 })
  if (++descent.setbacks < setbacks.most) return
  const message = `The training diverged ${setbacks.most} times, with shorter steps each time. At step ${descent.step}, ${cause}.`
  if (course.standing.best.change === 0)
    throw new Hopeless(
      `${message} Try a lower rate, fewer parameters, or a start that is further from a failure.`,
    )
  course.services.emit({ type: 'notice', message: `${message} The best values before that are kept.` })
  descent.hasEnded = true
}

async function look(course: Course, descent: Descent, error: number, done: number): Promise<void> {
  const { standing } = course
  const { change, look, failure } = await validate(course, descent.average)
  const training = descent.seen > 0 ? 1 + descent.change / descent.seen / error : null
  Object.assign(descent, { change: 0, seen: 0, lookedAt: done })
  if (failure) return setBack(course, descent, `a validation MLP failed: ${failure.message}`)
  standing.looks.push({ ...look, training, step: descent.step })
  if (change < standing.best.change) {
    standing.best = { values: copyOf(descent.average), change }
    descent.looksSinceBest = 0
  } else if (look.validation > 1 + setbacks.worse)
    setBack(course, descent, `the validation loss was ${formatFactor(look.validation)} times its start`)
  else descent.hasEnded = ++descent.looksSinceBest >= looks.patience
}

export async function descend(course: Course): Promise<void> {
  const { standing, tutor, request, clock, secondsAllowed } = course
  const pupils = standing.pupils.filter((pupil) => !isForValidation(pupil))
  const judges = standing.pupils.filter(isForValidation)
  const judgesError = errorOf(judges)
  const [error, usualLoss] = [errorOf(pupils), mean(pupils.map(({ loss }) => loss))]
  const size = Math.max(tutor.lesson.frozen ? 4 : 2, tutor.lanes)
  const steps = request.steps ?? Math.max(fewestSteps, Math.ceil((2 * epochs * pupils.length) / size))
  const [teams, batchAt] = [teamsOf(course), batches(pupils, size)]
  const descent = (standing.descent ??= {
    ...freshStart(course, 0),
    ...{
      step: 0,
      startedAt: clock(),
      change: 0,
      seen: 0,
      lookedAt: 0,
      looksSinceBest: 0,
      setbacks: 0,
      hasEnded: false,
    },
  })
  const shareDone = (): number =>
    Math.max(
      descent.step / steps,
      (clock() - descent.startedAt) / Math.max(1e-9, secondsAllowed - descent.startedAt),
    )

  /** The best so far, as a share of the error at the start. */
  const errorLeft = (): number => 1 + standing.best.change / judgesError

  function stepSize(): number {
    const { program, loss } = tutor.lesson
    const freedom = Math.max(1, sum(descent.groups.map(freedomOf)))
    const errorsInBatch = size * program.width * (loss === 'new-errors' ? program.depth : 1)
    const share = (jitter.ofExact * (freedom / errorsInBatch) * usualLoss) / error
    // The noise is known only roughly, so the error may seem to be gone while it is not.
    const left = Math.max(errorLeft(), Math.min(1, 0.1 * (usualLoss / error - 1)), 1e-6)
    return (4 * error * left * Math.min(jitter.most, Math.max(jitter.least, share))) / freedom
  }

  async function takeStep(done: number): Promise<void> {
    const batch = batchAt(descent.step)
    const outcomes = await tutor.run(batch, descent.values, ['loss', ...tutor.lesson.stepped])
    const sound = outcomes.filter((outcome): outcome is Results => !isFailure(outcome))
    const age = descent.step - descent.firstStep
    for (const group of descent.groups) await refresh(group, age)

    descent.step++
    if (sound.length === 0)
      return setBack(course, descent, `every MLP of a batch failed: ${outcomes.find(isFailure)!.message}`)
    outcomes.forEach((results, at) => {
      if (isFailure(results)) return
      descent.change += results.loss[0] - batch[at].loss
      descent.seen++
    })
    teams.forEach((team, at) => observe(descent.groups[at], slopeOf(team, sound, usualLoss), age))
    if (age < stillSteps) return
    const reach =
      request.rate *
      setbacks.caution ** descent.setbacks *
      Math.min(1, age / 20, Math.max(0, 1.5 * (1 - done)))
    const length = reach * stepSize()
    teams.forEach((team, at) => moveTeam(team, descent.groups[at], descent.values, length, reach))
    follow(descent.average, descent.values, Math.min(1, 10 / age))
  }

  while (!descent.hasEnded) {
    const done = shareDone()
    // A look costs a third as much as a step on each of its MLPs.
    const isDue =
      done >= descent.lookedAt + 1 / looks.count && descent.seen >= Math.max(3 * judges.length, 10 * size)
    if (isDue || (done >= 1 && descent.seen > 0)) await look(course, descent, error, done)
    if (done >= 1) descent.hasEnded = true
    if (!descent.hasEnded) await takeStep(done)
    const best = standing.looks.length > 0 ? `, validation ${formatFactor(errorLeft())}` : ''
    course.report(`Step ${formatInteger(descent.step)}${best}`, done)
  }
}
