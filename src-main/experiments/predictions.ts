/** A pipeline's means on a suite, with no truth and nothing stored. */
import type { ParsedInput } from '#shared/api'
import type { Predictions } from '#shared/api/local'
import { conditionsSchema } from '#shared/api/runs'
import { limitFailure, nonFiniteFailure } from '#shared/contest/mlp-score'
import { UserError } from '#shared/errors'
import { formatInteger } from '#shared/format'
import { isBarePython, PYTHON_BACKEND } from '#shared/pipeline/python'
import { billOn } from '../runtime/design'
import { predictAll } from '../runtime/evaluation/predict'
import type { Watcher } from '../runtime/jobs'
import type { Services } from '../runtime/services'
import { openBench } from './runs'

/** Their JSON must fit in one string. */
const mostMeans = 20_000_000

export async function predictions(
  services: Services,
  { pipeline, ...conditions }: ParsedInput<'startPredict'>,
  watcher: Watcher,
): Promise<Predictions> {
  const bench = await openBench(services, conditionsSchema.parse(conditions), [pipeline], watcher)
  const { members, evaluator, round } = bench
  const { width, depth } = round
  if (members.length * width * depth > mostMeans)
    throw new UserError(
      `predict gives at most ${formatInteger(mostMeans)} means at a time. Ask for fewer MLPs.`,
    )
  const design = bench.design(pipeline)
  const mlps: Predictions['mlps'] = []
  let overLimit: string | null = null
  const batch = { evaluator, designs: [design], mlps: members.map(({ mlp }) => mlp), draws: [0] }
  await predictAll(services, batch, watcher, (outcome, index, _, readings) => {
    const bill = billOn(design, readings)
    overLimit ??= limitFailure(bill, round)?.message ?? null
    const { name, mlp } = members[index]
    const ran = Array.isArray(outcome)
    mlps[index] = {
      name,
      seed: mlp.seed,
      flops: bill.flops,
      error: (ran ? nonFiniteFailure(outcome[0], width) : outcome)?.message ?? null,
      means: ran
        ? Array.from({ length: depth }, (_, layer) => [
            ...outcome[0].subarray(layer * width, (layer + 1) * width),
          ])
        : null,
    }
  })
  return { backend: isBarePython(pipeline) ? PYTHON_BACKEND : evaluator.backendOf(design), overLimit, mlps }
}
