/** Where an estimate's error is made, and what true values would remove. */
import type { ExplainRequest, Explanation } from '#shared/api/explanation'
import { limitFailure, scoreMlp } from '#shared/contest/mlp-score'
import type { Failure } from '#shared/contest/score-types'
import { mlpKey } from '#shared/contest/seeds'
import { mean } from '#shared/contest/statistics'
import { nameBeside } from '#shared/contest/verdict'
import { UserError } from '#shared/errors'
import { formatCount, formatScientific } from '#shared/format'
import { wasFittedOn } from '#shared/pipeline/fit-records'
import { layerList } from '#shared/layer-list'
import type { Design } from '../../runtime/design'
import type { Question } from '../../runtime/evaluation/plan'
import { drawsOf, predictAll, type Outcome } from '../../runtime/evaluation/predict'
import type { Watcher } from '../../runtime/jobs'
import type { Services } from '../../runtime/services'
import { meanSquareOf, rowsOf } from '../../truth/sampling/vectors'
import { openBench, type Bench } from '../runs'
import { withTruth, type KnownTruth } from '../suites'
import { carry, carryingDesign } from './carry'
import { changesOf, halfOf, isResolved, sharesOf, totalOf, type Split } from './shares'
import { planSwaps, runSwaps } from './swaps'

/** By design, then by MLP. */
async function splitAll(
  services: Services,
  { evaluator, members, conditions, round }: Bench,
  designs: readonly Design[],
  watcher: Watcher,
): Promise<(Split | Failure)[][]> {
  const splits = designs.map((): (Split | Failure)[] => [])
  const carrying: Question['design'][] = []

  async function split(
    outcome: Outcome,
    index: number,
    truth: KnownTruth,
    design: Design,
  ): Promise<Split | Failure> {
    const { mlp, name } = members[index]
    const score = scoreMlp({ key: mlpKey(mlp), name, bill: design.tracedBill, outcome }, truth)
    if (!Array.isArray(outcome) || score.failure) return score.failure!
    const program = (carrying[outcome.length] ??= carryingDesign(round, outcome.length))
    const carried = await carry(evaluator, program, { mlp, truth, predictions: outcome }, watcher)
    return { ...carried, score, sizes: rowsOf(truth.means, round.width).map(meanSquareOf) }
  }

  for await (const { truths, mlps, among } of withTruth(services, members, conditions, watcher)) {
    const batch = { evaluator, designs, mlps, among, draws: drawsOf(conditions) }
    await predictAll(services, batch, watcher, async (outcome, index, place) => {
      splits[place][among.first + index] = await split(
        outcome,
        among.first + index,
        truths[index],
        designs[place],
      )
    })
  }
  return splits
}

function designOfBlock(bench: Bench, whole: Design, block: string | undefined): Design {
  if (block === undefined) return whole
  const blocks = Object.keys(whole.program.probes)
  if (blocks.includes(block)) return bench.design({ ...whole.pipeline, output: block })
  throw new UserError(
    `Block "${block}" makes no estimate that the output of ${whole.pipeline.name} uses. These do: ${blocks.join(', ')}.`,
  )
}

function notesOn({ layers, mse, noiseFloor, mlpCount }: Omit<Explanation, 'notes'>): string[] {
  const unreal = [...layers.keys()].filter((layer) => !layers[layer]).map((layer) => layer + 1)
  const isKnown = layers.at(-1)!.share !== null
  return [
    unreal.length > 0 &&
      `${unreal.length > 1 ? 'Layers' : 'Layer'} ${layerList(unreal)}: these are not the means that the last layer came from, so ` +
        'what is made there cannot be known. It is counted in the next layer that has real means. Return each ' +
        "layer's own estimate to split it.",
    !isKnown &&
      `The error, ${formatScientific(mse)}, is within the noise of a truth whose floor is ${formatScientific(noiseFloor)}, so it has no ` +
        'shares or ratios. Ask for a lower noise floor, or for more MLPs.',
    isKnown && mlpCount === 1 && 'One MLP gives no intervals, and another may differ.',
  ].filter((note) => note !== false)
}

export async function explain(
  services: Services,
  { pipeline, against, ...request }: ExplainRequest,
  watcher: Watcher<Explanation>,
): Promise<Explanation> {
  const pipelines = against ? [pipeline, against] : [pipeline]
  const bench = await openBench(services, request, pipelines, watcher)
  const whole = bench.design(pipeline)
  const designs = pipelines.map((each) => designOfBlock(bench, bench.design(each), request.block))
  const plan = request.swap && (await planSwaps(bench, designs[0], { ...request, pipeline }, watcher))

  const outcomes = await splitAll(services, bench, designs, watcher)
  const failures = bench.members.map((_, index) =>
    outcomes.map((each) => each[index]).find((each) => 'reason' in each),
  )
  const failed = failures.findIndex(Boolean)
  const cause = failed >= 0 && `On ${bench.members[failed].name}, ${failures[failed]!.message}.`
  if (failures.every(Boolean)) throw new UserError(`Every MLP failed. ${cause}`)
  const [byMlp, othersByMlp] = outcomes.map((each) =>
    each.map((split, index) => (failures[index] ? undefined : (split as Split))),
  )
  const [splits, others] = [byMlp, othersByMlp].map((each) => each?.filter((split) => split !== undefined))

  const name = nameBeside(pipeline.name, against?.name)
  const found = {
    name: request.block ? `${name}'s ${request.block}` : name,
    ...{ fingerprint: whole.fingerprint, request, mlpCount: splits.length },
    mse: mean(splits.map(totalOf)),
    noiseFloor: mean(splits.map(({ score }) => score.layerFloor!.at(-1)!)),
    layers: sharesOf(splits),
    half: halfOf(splits),
    against: against && isResolved(others) ? { name: against.name, ...changesOf(splits, others) } : null,
    swaps: null,
  }
  const overLimit = limitFailure(whole.tracedBill, whole.round)
  const wasFitted = wasFittedOn(pipeline)
  const notes = [
    ...notesOn(found),
    designs[0].random &&
      request.repeats === 1 &&
      'This is one random draw for each MLP. Repeats would narrow the intervals.',
    against &&
      !found.against &&
      `The error of ${against.name} is within the truth's noise, so no change from it is known.`,
    cause &&
      `${formatCount(failures.filter(Boolean).length, 'MLP')} failed, and left no part in this. ${cause}`,
    overLimit && `The harness would use zeros instead, as ${overLimit.message}.`,
    bench.members.some(({ mlp }) => wasFitted(mlp)) &&
      'The pipeline was fitted on some of these MLPs, which flatters it.',
    bench.notice,
  ].filter((note) => typeof note === 'string')
  const explanation = { ...found, notes }
  if (!plan || !isResolved(splits)) return explanation

  watcher.partial?.(() => explanation)
  const partial = (make: () => Explanation['swaps']): void =>
    watcher.partial?.(() => ({ ...explanation, swaps: make() }))
  return {
    ...explanation,
    swaps: await runSwaps(services, bench, designs[0], plan, byMlp, { ...watcher, partial }),
  }
}
