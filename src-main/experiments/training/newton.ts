/**
 * The second part of a training, for a few hundred entries that act almost linearly. The curvature is measured once,
 * on a few MLPs. Each step then takes the slopes on all of them, and goes straight to the lowest point.
 */
import pMap from 'p-map'
import { mostNewtonEntries } from '#shared/api/training'
import { dot, mean, sum } from '#shared/contest/statistics'
import { UserError } from '#shared/errors'
import { formatInteger } from '#shared/format'
import { Matrix, addScaled, multiply } from '../../backends/host/matrix'
import {
  Hopeless,
  errorOf,
  freshDraw,
  isForValidation,
  validate,
  weightOf,
  type Course,
  type Pupil,
  type Solving,
} from './course'
import { entriesOf, flattened, unflattened, type Entry } from './entries'
import type { Lesson } from './lesson'
import {
  bestRidge,
  correctCurvature,
  dampedInverse,
  diagonalOf,
  meanRow,
  rankingOf,
  timesVector,
} from './quadratic'
import { isFailure, type Results } from './tutor'

/** The curvature takes enough MLPs for this many errors an entry, and as much work as a step if that is more. */
const errorsPerEntry = 25
/** A slope takes about this many forward passes. */
const passesPerSlope = 3
/** A probe is meant to move the errors by about their own size, and no number by more than a share of its span. */
const probe = { ofLoss: 0.1, ofSpan: 0.1 }
const usualSteps = 4
/** After a step that gains less than this share of the error, the next would gain next to nothing. */
const leastGain = 0.01
/** Validation is offered a step with each in turn, until it takes one. */
const dampings = [0, 0.03, 0.3, 3]
/** How far the slopes' spread is trusted. Errors that a whole layer shares make it overstate the curvature. */
const spreadShare = 0.05

/** What the parts below work on. */
interface Task {
  course: Course
  solving: Solving
  entries: Entry[]
  pupils: Pupil[]
  /** Tells the user, and says whether there is time to go on. */
  report(label: string): boolean
}

/** Fills `solving.fresh` with half the slope on each MLP, at the best values. */
async function takeSlopes({ course, solving, entries, pupils, report }: Task): Promise<boolean> {
  const { tutor, standing } = course
  const usualLoss = mean(pupils.map(({ loss }) => loss))
  while (solving.fresh.length < pupils.length) {
    const from = solving.fresh.length
    if (!report(`Step ${solving.step + 1}, slopes on MLP ${from + 1} of ${pupils.length}`)) return false
    const batch = pupils
      .slice(from, from + 4 * tutor.lanes)
      .map((pupil, at) => ({ ...pupil, draw: freshDraw(solving.step * pupils.length + from + at) }))
    const outcomes = await tutor.run(batch, standing.best.values, ['loss', ...tutor.lesson.stepped])
    solving.fresh.push(
      ...outcomes.map((results) =>
        isFailure(results)
          ? undefined
          : {
              slope: flattened(entries, results).map((slope) => slope / 2),
              weight: weightOf(results, usualLoss),
            },
      ),
    )
    solving.work += passesPerSlope * batch.length
  }
  return true
}

/** A row for each MLP that did not fail. */
function freshSlopes({ solving, entries }: Task, areWeighed: boolean): Matrix {
  const sound = solving.fresh.filter((each) => each !== undefined)
  if (sound.length === 0) throw new Hopeless('The slopes are not finite on any MLP.')
  const slopes = new Matrix(sound.length, entries.length)
  sound.forEach(({ slope, weight }, at) =>
    addScaled(slopes.row(at), 0, areWeighed ? weight : 1, slope, 0, slope.length),
  )
  return slopes
}

/** How far to move each entry, so that its effect stands clear of rounding and is still linear. */
function probesOf(task: Task): number[] {
  const { course, entries, pupils } = task
  const byEntry = freshSlopes(task, true).transposed()
  const [loss, start] = [mean(pupils.map(({ loss }) => loss)), flattened(entries, course.standing.start)]
  return entries.map(({ span, maximum }, at) => {
    const size = 2 * Math.sqrt(dot(byEntry.row(at), byEntry.row(at)) / byEntry.columns)
    const length = size > 0 ? Math.min((probe.ofLoss * loss) / size, probe.ofSpan * span) : 0
    return start[at] + length > maximum ? -length : length
  })
}

function errorCount({ tutor }: Course): number {
  const { nodes, results } = tutor.lesson.program
  return nodes[results.errors].shape[0]
}

function curvatureMlps(course: Course, entries: number, pupils: number): number {
  const wanted = Math.max(
    (errorsPerEntry * entries) / errorCount(course),
    (passesPerSlope * pupils) / entries,
  )
  return Math.min(pupils, Math.ceil(wanted))
}

/** Adds JᵀJ of a few MLPs to `solving.curvature`, with J from one forward pass for each entry. */
async function measureCurvature(task: Task, count: number): Promise<boolean> {
  const { course, solving, entries, pupils, report } = task
  const { tutor, standing } = course
  const [start, probes] = [flattened(entries, standing.start), probesOf(task)]
  async function errorsAt(pupil: Pupil, moved?: number): Promise<Results['errors'] | undefined> {
    const values = start.map((value, at) => (at === moved ? value + probes[at] : value))
    const [results] = await tutor.run([pupil], unflattened(entries, values, standing.start), ['errors'])
    return isFailure(results) ? undefined : results.errors
  }
  for (; solving.measured < count; solving.measured++) {
    const pupil = pupils[solving.measured]
    const here = (await errorsAt(pupil))!
    while (solving.columns.length < entries.length) {
      const from = solving.columns.length
      const place = `entry ${formatInteger(from + 1)} of ${formatInteger(entries.length)}`
      if (!report(`Curvature on MLP ${solving.measured + 1} of ${count}, ${place}`)) return false
      const columns = await pMap(
        [...entries.keys()].slice(from, from + 8 * tutor.lanes),
        async (at) => {
          const there = probes[at] === 0 ? undefined : await errorsAt(pupil, at)
          return Float32Array.from(
            there ?? [],
            (error, row) => (Number(error) - Number(here[row])) / probes[at],
          )
        },
        { concurrency: tutor.concurrency },
      )
      solving.columns.push(...columns)
      solving.work += columns.length
    }
    const jacobian = new Matrix(entries.length, here.length)
    solving.columns.forEach((column, at) => jacobian.row(at).set(column))
    const { data } = multiply(jacobian, jacobian, true)
    addScaled(solving.curvature, 0, 1 / count, data, 0, data.length)
    solving.columns = []
  }
  return true
}

/**
 * A few MLPs miss the directions in which MLPs differ, and steps along those overshoot. The slopes' spread from one
 * MLP to the next shows them, since it is in proportion to the curvature.
 */
function addSpread(curvature: Matrix, slopes: Matrix, lossPerError: number): void {
  const centre = meanRow(slopes)
  const centred = slopes.data.map((slope, at) => slope - centre[at % slopes.columns])
  const columns = new Matrix(slopes.rows, slopes.columns, centred).transposed()
  const { data } = multiply(columns, columns, true)
  addScaled(curvature.data, 0, spreadShare / lossPerError / slopes.rows, data, 0, data.length)
}

/** Takes in the fresh slopes, and gives their mean. For a pipeline that draws, earlier steps' draws count too. */
async function learnFromSlopes(task: Task, curvature: Matrix, here: Float64Array): Promise<Float64Array> {
  const { course, solving, entries, pupils } = task
  const slopes = freshSlopes(task, true)
  const slope = meanRow(slopes)
  const { last } = solving
  if (!last) {
    if (solving.measured < pupils.length)
      addSpread(curvature, slopes, mean(pupils.map(({ loss }) => loss)) / errorCount(course))
    solving.ridge = await bestRidge(curvature, slopes)
    // The loss that is reported counts every MLP alike, as the curvature does.
    const ranked = await rankingOf(curvature, meanRow(freshSlopes(task, false)), solving.ridge)
    solving.ranking = ranked.map(({ entry, change }) => ({
      entry: entries[entry].name,
      left: Math.max(0, 1 + change / errorOf(pupils)),
    }))
    return slope
  }
  const moved = here.map((value, at) => value - last.values[at])
  const change = slope.map((entry, at) => entry - last.slope[at])
  if (!course.tutor.lesson.isRandom) {
    correctCurvature(curvature, moved, change)
    return slope
  }
  const expected = timesVector(curvature, moved)
  return last.slope.map(
    (entry, at) => entry + expected[at] + (change[at] - expected[at]) / (solving.step + 1),
  )
}

async function takeStep(task: Task): Promise<void> {
  const { course, solving, entries, pupils } = task
  const { standing, request, tutor } = course
  const curvature = new Matrix(entries.length, entries.length, solving.curvature)
  const [start, here] = [standing.start, standing.best.values].map((values) => flattened(entries, values))
  const slope = await learnFromSlopes(task, curvature, here)
  const sizes = diagonalOf(curvature)
  // The ridge pulls towards the start, and the damping towards where it stands.
  const pull = slope.map((entry, at) => entry + solving.ridge * sizes[at] * (here[at] - start[at]))
  let gain = 0
  for (const damping of dampings) {
    const step = timesVector(await dampedInverse(curvature, solving.ridge + damping), pull)
    const moved = here.map((value, at) => value - step[at])
    const values = unflattened(entries, moved, standing.start)
    const { change, look, failure } = await validate(course, values)
    if (!failure) standing.looks.push({ ...look, training: null, step: solving.step + 1 })
    if (change >= standing.best.change) continue
    standing.best = { values, change }
    gain = dot(step, pull) / errorOf(pupils)
    break
  }
  Object.assign(solving, { step: solving.step + 1, fresh: [], last: { values: here, slope } })
  solving.hasEnded =
    solving.step >= (request.steps ?? usualSteps) || (gain < leastGain && !tutor.lesson.isRandom)
}

/** Before any work is done. */
export function refuseUnsuited(
  { request, trained }: Pick<Course, 'request' | 'trained'>,
  lesson: Lesson,
): void {
  if (request.method !== 'newton') return
  if (request.rate !== 1) throw new UserError("Newton's method finds its own steps, so it takes no rate.")
  const count = sum(trained.map(({ path, start }) => (lesson.stepped.includes(path) ? start.length : 0)))
  if (count > mostNewtonEntries)
    throw new UserError(
      `Newton's method takes at most ${mostNewtonEntries} numbers, and these parameters hold ${formatInteger(count)}. Train fewer, or by descent.`,
    )
}

export async function solveByCurvature(course: Course): Promise<void> {
  const { standing, request, clock, secondsAllowed } = course
  const entries = entriesOf(course)
  const pupils = standing.pupils.filter((pupil) => !isForValidation(pupil))
  const solving = (standing.solving ??= {
    ...{ step: 0, work: 0, startedAt: clock(), hasEnded: false, measured: 0 },
    ...{ curvature: new Float64Array(entries.length ** 2), columns: [], fresh: [], ridge: 0, ranking: [] },
  })
  const count = curvatureMlps(course, entries.length, pupils.length)
  const work = sum([count * entries.length, (request.steps ?? usualSteps) * passesPerSlope * pupils.length])
  function report(label: string): boolean {
    course.report(label, solving.work / work)
    // The first step is always finished, or the time would have gone for nothing.
    return solving.step === 0 || clock() < secondsAllowed
  }
  const task = { course, solving, entries, pupils, report }
  while (!solving.hasEnded && (await takeSlopes(task)) && (await measureCurvature(task, count)))
    await takeStep(task)
}
