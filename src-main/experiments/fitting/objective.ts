/** The training score of a pipeline's variants, against the truth or against another pipeline's prediction. */
import type { FitRequest } from '#shared/api/experiments'
import { nonFiniteFailure } from '#shared/contest/mlp-score'
import { dot } from '#shared/contest/statistics'
import { UserError } from '#shared/errors'
import { FREE_SHARE } from '#shared/meter/bill'
import { PipelineError } from '#shared/pipeline/validate'
import { catalogueFor } from '../../own-blocks/recorded'
import type { Design } from '../../runtime/design'
import { drawsOf, predictAll, type Outcome } from '../../runtime/evaluation/predict'
import { fitToBudget, isWithin } from '../fit-to-budget'
import type { Watcher } from '../../runtime/jobs'
import type { Bench } from '../runs'
import type { Services } from '../../runtime/services'
import { truthOf } from '../suites'
import type { Tutor } from '../training/tutor'
import { gradientObjective, type Goal } from './gradients'
import { withValues, type Knob } from './knobs'
import { byDifferences, type Objective, type Values } from './search'

export async function objectiveOf(
  services: Services,
  request: FitRequest,
  bench: Bench,
  knobs: Knob[],
  watcher: Watcher,
  tutor?: Tutor,
): Promise<Objective> {
  const { round, members, evaluator } = bench
  const { width, depth } = round
  const batch = { evaluator, mlps: members.map(({ mlp }) => mlp), draws: drawsOf(request) }
  const lastLayers = (outcome: Outcome): Float64Array[] | undefined =>
    Array.isArray(outcome) && !outcome.some((prediction) => nonFiniteFailure(prediction, width))
      ? outcome.map((prediction) => Float64Array.from(prediction.subarray((depth - 1) * width)))
      : undefined

  const goals: Goal[] = []
  if (request.target) {
    // The target may be far over budget: it only teaches.
    await predictAll(
      services,
      { ...batch, designs: [bench.design(request.target)] },
      watcher,
      (outcome, index) => {
        const draws = lastLayers(outcome)
        if (!draws) throw new UserError(`The target pipeline fails on ${members[index].name}.`)
        const means = draws[0].map((_, neuron) =>
          draws.reduce((total, draw) => total + draw[neuron] / draws.length, 0),
        )
        goals[index] = { means, noiseFloor: 0 }
      },
    )
  } else {
    for (const { means, noiseFloors } of await truthOf(services, members, request, watcher))
      goals.push({
        means: Float64Array.from(means.subarray((depth - 1) * width)),
        noiseFloor: noiseFloors[depth - 1],
      })
  }

  function designAt(values: Values): Design | undefined {
    try {
      const design = bench.design(withValues(request.pipeline, knobs, values))
      return isWithin(design.bill, round, request.maxUtilization) ? design : undefined
    } catch (error) {
      if (error instanceof PipelineError) return undefined
      throw error
    }
  }

  if (tutor) return gradientObjective(tutor, bench, knobs, goals, designAt, watcher)

  /** Every draw's errors end to end, scaled so that their squares sum to the MSE. */
  function errorsOf(outcome: Outcome, { means }: Goal): Float64Array | undefined {
    const draws = lastLayers(outcome)
    const count = (draws?.length ?? 0) * width
    return (
      draws &&
      new Float64Array(count).map(
        (_, at) => (draws[Math.floor(at / width)][at % width] - means[at % width]) / Math.sqrt(count),
      )
    )
  }

  async function errors(
    designs: (Design | undefined)[],
    take: (errors: (Float64Array | undefined)[], goal: Goal) => void,
  ): Promise<void> {
    const valid = designs.filter((design) => design !== undefined)
    const arrived = members.map(() => new Map<Design | undefined, Float64Array | undefined>())
    await predictAll(services, { ...batch, designs: valid }, watcher, (outcome, index, place) => {
      if (arrived[index].set(valid[place], errorsOf(outcome, goals[index])).size < valid.length) return
      take(
        designs.map((design) => arrived[index].get(design)),
        goals[index],
      )
      arrived[index].clear()
    })
  }

  return {
    normalEquations: (values, free) =>
      byDifferences((points, take) => errors(points.map(designAt), take), knobs, free, values),

    async scores(points) {
      const designs = points.map(designAt)
      const scores = designs.map((design): number => (design ? 0 : Infinity))
      await errors(designs, (all, { noiseFloor }) =>
        all.forEach((one, place) => {
          scores[place] += one
            ? ((dot(one, one) - noiseFloor) * designs[place]!.bill.multiplier) / members.length
            : Infinity
        }),
      )
      return scores
    },

    // The score has a corner where the free share ends, and the limit is the far edge of what is allowed.
    landmarks: (values, { path }) =>
      [...new Set([Math.min(FREE_SHARE, request.maxUtilization), request.maxUtilization])].flatMap(
        (utilization) => {
          try {
            const pipeline = withValues(request.pipeline, knobs, values)
            return [fitToBudget(pipeline, round, catalogueFor(services, pipeline), path, utilization).value]
          } catch (error) {
            if (error instanceof UserError) return []
            throw error
          }
        },
      ),
  }
}
