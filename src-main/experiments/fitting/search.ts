/**
 * Minimises a score over some knobs. The score is a sum of squared errors, so numbers take Levenberg-Marquardt
 * steps, which need a handful of turns however many there are. Whole numbers are tried up and down in turn.
 */
import { dot } from '#shared/contest/statistics'
import { solve } from '../../backends/host/elimination'
import { Matrix, multiply } from '../../backends/host/matrix'
import type { Knob } from './knobs'

export type Values = readonly number[]

export interface Objective {
  /** Infinite where the pipeline is invalid, fails or costs too much. */
  scores(points: readonly Values[]): Promise<number[]>
  /** JᵀJ and −Jᵀe, for errors e and their slopes J along the knobs at `free`. */
  normalEquations(values: Values, free: number[]): Promise<[Matrix, Matrix]>
  /** Values of a whole-number knob that are worth trying wherever the search stands. */
  landmarks(values: Values, knob: Knob): number[]
}

/** Calls `take` for each MLP with each point's errors, which are undefined where it has no score. */
type Errors = (
  points: readonly Values[],
  take: (errors: (Float64Array | undefined)[]) => void,
) => Promise<void>

export interface Point {
  values: Values
  score: number
}

/** Long enough for a slope to stand clear of float32 rounding. */
const probeDistance = 0.01
const leastGain = 1e-4
const stride = { first: 0.3, last: 0.01 }

async function bestOf(objective: Objective, point: Point, candidates: Values[]): Promise<Point> {
  const fresh = new Map(candidates.map((values) => [String(values), values]))
  fresh.delete(String(point.values))
  const tried = [...fresh.values()]
  const scores = await objective.scores(tried)
  return tried.reduce(
    (best, values, index) => (scores[index] < best.score ? { values, score: scores[index] } : best),
    point,
  )
}

/** A value nearby, on the side where there is room. */
export function probeOf({ moved, distance }: Knob, value: number): { to: number; distance: number } {
  const [up, down] = [probeDistance, -probeDistance].map((step) => moved(value, step))
  const to = distance(value, up) >= -distance(value, down) / 2 ? up : down
  return { to, distance: distance(value, to) }
}

/** The normal equations from one further pass for each knob. */
export async function byDifferences(
  errorsAt: Errors,
  knobs: Knob[],
  free: number[],
  values: Values,
): Promise<[Matrix, Matrix]> {
  const probes = free.map((at) => {
    const { to, distance } = probeOf(knobs[at], values[at])
    return { values: values.with(at, to), distance }
  })
  const [curvature, descent] = [new Matrix(free.length, free.length), new Matrix(free.length, 1)]
  await errorsAt([values, ...probes.map((probe) => probe.values)], ([here, ...there]) => {
    if (!here) return
    const slopes = there.map((errors = here, index) =>
      errors.map((error, at) => (error - here[at]) / probes[index].distance || 0),
    )
    slopes.forEach((slope, row) => {
      descent.data[row] -= dot(slope, here)
      slopes.forEach((other, column) => (curvature.data[row * free.length + column] += dot(slope, other)))
    })
  })
  return [curvature, descent]
}

async function followSlopes(objective: Objective, knobs: Knob[], point: Point): Promise<Point> {
  const free = [...knobs.keys()].filter((at) => !knobs[at].isWhole)
  if (free.length === 0 || point.score === Infinity) return point
  const [curvature, descent] = await objective.normalEquations(point.values, free)
  // A knob that is pressed against its bound sits this step out.
  const isStuck = free.map(
    (at, row) => knobs[at].moved(point.values[at], Math.sign(descent.data[row])) === point.values[at],
  )
  for (const damping of [1e-6, 1e-2, 0.3, 3, 30]) {
    const damped = curvature.data.map((entry, index) => {
      const [row, column] = [Math.floor(index / free.length), index % free.length]
      if (row === column) return isStuck[row] ? 1 : entry * (1 + damping) || 1
      return isStuck[row] || isStuck[column] ? 0 : entry
    })
    const { data: step } = await solve(new Matrix(free.length, free.length, damped), descent, multiply)
    const values = point.values.map((value, at) =>
      free.includes(at) ? knobs[at].moved(value, step[free.indexOf(at)]) : value,
    )
    const next = await bestOf(objective, point, [values])
    if (next !== point) return next
  }
  return point
}

async function tryWholeNumbers(
  objective: Objective,
  knobs: Knob[],
  start: Point,
  distance: number,
): Promise<Point> {
  let point = start
  for (const [at, knob] of knobs.entries()) {
    if (!knob.isWhole) continue
    const { values } = point
    const tried = [
      knob.moved(values[at], distance),
      knob.moved(values[at], -distance),
      ...objective.landmarks(values, knob),
    ]
    point = await bestOf(
      objective,
      point,
      tried.map((value) => values.with(at, knob.moved(value, 0))),
    )
  }
  return point
}

/** Yields the start, then the best point after each step, until steps stop helping. */
export async function* search(objective: Objective, knobs: Knob[], maxSteps: number): AsyncGenerator<Point> {
  const start = knobs.map((knob) => knob.start)
  let point: Point = { values: start, score: (await objective.scores([start]))[0] }
  yield point
  let distance = knobs.some(({ isWhole }) => isWhole) ? stride.first : 0
  for (let step = 0; step < maxSteps; step++) {
    const before = point
    if (distance >= stride.last) point = await tryWholeNumbers(objective, knobs, point, distance)
    if (point === before) distance /= 2
    point = await followSlopes(objective, knobs, point)
    yield point
    if (distance < stride.last && !(before.score - point.score > leastGain * Math.abs(point.score))) return
  }
}
