/**
 * A fit's objective where every knob has a slope. One program serves every point, the slopes along all the knobs
 * take one pass, and the curvature is measured once, on a few MLPs, and then corrected from the steps.
 */
import type { FitRequest } from '#shared/api/experiments'
import { mean, sum } from '#shared/contest/statistics'
import { UserError } from '#shared/errors'
import { Matrix } from '../../backends/host/matrix'
import type { Design } from '../../runtime/design'
import { drawsOf } from '../../runtime/evaluation/predict'
import type { Watcher } from '../../runtime/jobs'
import { pythonIn } from '../../runtime/python/estimator'
import type { Services } from '../../runtime/services'
import type { Bench } from '../runs'
import { lessonOf } from '../training/lesson'
import { correctCurvature } from '../training/quadratic'
import { Tutor, isFailure, type Example, type Results } from '../training/tutor'
import type { Knob } from './knobs'
import { byDifferences, probeOf, type Objective, type Values } from './search'

/** A slope takes about three passes, so fewer knobs are quicker to move one at a time. */
const fewestKnobs = 4
/** The curvature is measured on enough MLPs for this many neurons a knob. */
const neuronsPerKnob = 25

/** One MLP's last layer, as the fit would have it. */
export interface Goal {
  means: Float64Array
  noiseFloor: number
}

/** Undefined where finite differences must serve, or serve better. */
export function tutorFor(
  services: Services,
  { pipeline }: FitRequest,
  bench: Bench,
  knobs: Knob[],
  signal: AbortSignal,
): Tutor | undefined {
  if (knobs.length < fewestKnobs || knobs.some(({ isWhole }) => isWhole)) return undefined
  if (pythonIn(bench.design(pipeline).program).length > 0) return undefined
  try {
    const syllabus = {
      pipeline,
      round: bench.round,
      catalogue: bench.catalogueOf(pipeline),
      paths: knobs.map(({ path }) => path),
    }
    return new Tutor(services, bench, lessonOf({ ...syllabus, loss: 'last' }), signal)
  } catch (error) {
    // A knob sets a count, or the slopes need more memory than there is.
    if (error instanceof UserError) return undefined
    throw error
  }
}

export async function gradientObjective(
  tutor: Tutor,
  { members, round: { width, depth }, conditions }: Bench,
  knobs: Knob[],
  goals: readonly Goal[],
  designAt: (values: Values) => Design | undefined,
  watcher: Watcher,
): Promise<Objective> {
  const { stepped, isRandom } = tutor.lesson
  const draws = drawsOf(conditions).slice(0, isRandom ? undefined : 1)
  const examples = members.flatMap(({ mlp }, place): Example[] => {
    const truth = new Float32Array(depth * width)
    truth.set(goals[place].means, (depth - 1) * width)
    return draws.map((draw) => ({ mlp, place, truth, draw }))
  })
  await tutor.prepare(
    members.map(({ mlp }) => mlp),
    watcher,
  )

  async function run(
    some: readonly Example[],
    values: Values,
    names: string[],
  ): Promise<Results[] | undefined> {
    watcher.progress({ fraction: null, label: names.includes('loss') ? 'slopes' : 'curvature' })
    const inputs = Object.fromEntries(knobs.map(({ path }, at) => [path, Float64Array.of(values[at])]))
    const outcomes = await tutor.run(some, inputs, names)
    return outcomes.some(isFailure) ? undefined : (outcomes as Results[])
  }

  const passes = new Map<string, Results[] | undefined>()
  async function passAt(values: Values): Promise<Results[] | undefined> {
    if (!passes.has(String(values)))
      passes.set(String(values), await run(examples, values, ['loss', ...stepped]))
    return passes.get(String(values))
  }

  const few = examples
    .filter(({ draw }) => draw === draws[0])
    .slice(0, Math.ceil((neuronsPerKnob * knobs.length) / width))
  async function measuredCurvature(values: Values): Promise<Matrix> {
    const [curvature] = await byDifferences(
      async (points, take) => {
        const all: (Results[] | undefined)[] = []
        for (const point of points) all.push(await run(few, point, ['errors']))
        const scale = 1 / Math.sqrt(few.length)
        for (const at of few.keys())
          take(all.map((each) => each && Float64Array.from(each[at].errors, (error) => scale * error)))
      },
      knobs,
      [...knobs.keys()],
      values,
    )
    return curvature
  }

  let last: { values: Values; slopes: Values; curvature: Matrix } | undefined
  return {
    async scores(points) {
      const scores: number[] = []
      for (const values of points) {
        const design = designAt(values)
        const pass = design && (await passAt(values))
        const floor = mean(goals.map(({ noiseFloor }) => noiseFloor))
        scores.push(
          pass ? (mean(pass.map(({ loss }) => loss[0])) - floor) * design.bill.multiplier : Infinity,
        )
      }
      return scores
    },

    async normalEquations(values) {
      const pass = (await passAt(values))!
      const slopes = knobs.map((knob, at) => {
        const { to, distance } = probeOf(knob, values[at])
        return (
          (((to - values[at]) / distance) * sum(pass.map((results) => results[knob.path]?.[0] ?? 0))) /
          (2 * pass.length)
        )
      })
      const curvature = last?.curvature ?? (await measuredCurvature(values))
      if (last) {
        const step = knobs.map(({ distance }, at) => distance(last!.values[at], values[at]))
        correctCurvature(
          curvature,
          step,
          slopes.map((slope, at) => slope - last!.slopes[at]),
        )
      }
      last = { values, slopes, curvature }
      return [
        curvature,
        new Matrix(
          knobs.length,
          1,
          Float64Array.from(slopes, (slope) => -slope),
        ),
      ]
    },

    landmarks: () => [],
  }
}
