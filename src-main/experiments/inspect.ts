/** A closer look at a run, or at one block of it. Predictions are not stored: they are cached or made again. */
import type { BlockErrors, NeuronErrors, RunRequest, Subject } from '#shared/api/runs'
import { layerMse, limitFailure, nonFiniteFailure } from '#shared/contest/mlp-score'
import { mean } from '#shared/contest/statistics'
import { UserError } from '#shared/errors'
import { formatCount } from '#shared/format'
import { getRun } from '../store/runs'
import { drawsOf, predictAll, type Outcome } from '../runtime/evaluation/predict'
import { unwatched } from '../runtime/jobs'
import { recordedRequest } from './record'
import { openBench } from './runs'
import type { Services } from '../runtime/services'
import { truthOf, type KnownTruth } from './suites'

async function requestOf(services: Services, subject: Subject): Promise<RunRequest> {
  if ('request' in subject) return subject.request
  const run = getRun(services.store, subject.runId)
  if (!run.request)
    throw new UserError(`Run ${run.id} was not made from a pipeline, so its predictions are not known.`)
  return { ...(await recordedRequest(services, run)), backend: run.backend as RunRequest['backend'] }
}

/** Calls `take` for one MLP, or for each, with a block's own estimate or else the output. */
async function look(
  services: Services,
  request: RunRequest,
  { block, mlp }: { block?: string; mlp?: number },
  take: (outcome: Outcome, truth: KnownTruth, index: number) => void,
): Promise<void> {
  const bench = await openBench(services, request, [request.pipeline], unwatched)
  const design = bench.design(request.pipeline)
  const { probes, output } = design.program
  if (block !== undefined && !Object.hasOwn(probes, block))
    throw new UserError(`Block "${block}" makes no estimate that the output uses.`)
  const overLimit = limitFailure(design.bill, design.round)
  if (overLimit) throw new UserError(`The pipeline was not run: ${overLimit.message}.`)
  const members = mlp === undefined ? bench.members : bench.members.slice(mlp, mlp + 1)
  if (members.length === 0)
    throw new UserError(`The suite has only ${formatCount(bench.members.length, 'MLP')}.`)
  const truths = await truthOf(services, members, request, unwatched)
  const batch = {
    evaluator: bench.evaluator,
    designs: [design],
    mlps: members.map((member) => member.mlp),
    draws: drawsOf(request),
    node: block === undefined ? output : probes[block],
    urgent: true,
  }
  await predictAll(services, batch, unwatched, (outcome, index) => take(outcome, truths[index], index))
}

export async function neuronErrors(
  services: Services,
  subject: Subject,
  mlp: number,
  block?: string,
): Promise<NeuronErrors> {
  let result!: NeuronErrors
  await look(
    services,
    { ...(await requestOf(services, subject)), repeats: 1 },
    { block, mlp },
    (outcome, { means, noiseFloors }) => {
      if (!Array.isArray(outcome)) throw new UserError(`This MLP failed: ${outcome.message}.`)
      const width = means.length / noiseFloors.length
      const truth = noiseFloors.map((_, layer) =>
        Array.from(means.subarray(layer * width, (layer + 1) * width)),
      )
      const errors = truth.map((row, layer) => {
        const predicted = outcome[0].subarray(layer * width, (layer + 1) * width)
        return nonFiniteFailure(predicted, width)
          ? null
          : row.map((value, neuron) => predicted[neuron] - value)
      })
      result = { truth, errors }
    },
  )
  return result
}

export async function blockErrors(services: Services, subject: Subject, block: string): Promise<BlockErrors> {
  const rows: BlockErrors['layerMse'] = []
  await look(
    services,
    await requestOf(services, subject),
    { block },
    (outcome, { means, noiseFloors }, index) => {
      const width = means.length / noiseFloors.length
      const draws = Array.isArray(outcome)
        ? outcome.map((prediction) => layerMse(prediction, means, width))
        : []
      rows[index] = noiseFloors.map((floor, layer) => {
        const mse = mean(draws.map((draw) => draw[layer])) - floor
        return Number.isFinite(mse) ? mse : null
      })
    },
  )
  return { block, layerMse: rows }
}
