/** A closer look at a run, or at one block of it. Predictions are cached or made again, but for Python's, which are stored. */
import type { BlockErrors, NeuronErrors, RunRequest, Subject } from '#shared/api/runs'
import { bestScale } from '#shared/contest/error-split'
import { layerMse, limitFailure, nonFiniteFailure } from '#shared/contest/mlp-score'
import { meanRow } from '#shared/contest/spread'
import { mean } from '#shared/contest/statistics'
import { UserError } from '#shared/errors'
import type { Pipeline } from '#shared/pipeline/file'
import { PYTHON_BACKEND } from '#shared/pipeline/python'
import { getRun } from '../store/runs'
import { drawsOf, predictAll, type Outcome } from '../runtime/evaluation/predict'
import { unwatched } from '../runtime/jobs'
import { checkSameMlps, recordedRequest } from './record'
import { openBench, type Bench } from './runs'
import type { Services } from '../runtime/services'
import { memberOf, truthOf, type KnownTruth } from './suites'

async function requestOf(services: Services, subject: Subject): Promise<RunRequest> {
  if ('request' in subject) return subject.request
  const run = getRun(services.store, subject.runId)
  if (!run.request)
    throw new UserError(`Run ${run.id} was not made from a pipeline, so its predictions are not known.`)
  await checkSameMlps(services, run)
  const backend = run.backend === PYTHON_BACKEND ? 'cpu' : (run.backend as RunRequest['backend'])
  return { ...(await recordedRequest(services, run)), backend }
}

interface Looked {
  bench: Bench
  pipeline: Pipeline
}

export async function benchOf(services: Services, subject: Subject): Promise<Looked> {
  const { pipeline, ...conditions } = await requestOf(services, subject)
  const bench = await openBench(services, conditions, [pipeline], unwatched)
  if ('runId' in subject) bench.evaluator.python.runId = subject.runId
  return { bench, pipeline }
}

/** Calls `take` for one MLP, or for each, with a block's own estimate or else the output. */
async function look(
  services: Services,
  subject: Subject,
  { block, mlp, mostDraws }: { block?: string; mlp?: number; mostDraws?: number },
  take: (outcome: Outcome, truth: KnownTruth, index: number, isRandom: boolean) => void,
): Promise<void> {
  const { bench, pipeline } = await benchOf(services, subject)
  const design = bench.design(pipeline)
  const { probes, output } = design.program
  if (block !== undefined && !Object.hasOwn(probes, block))
    throw new UserError(`Block "${block}" makes no estimate that the output uses.`)
  const overLimit = limitFailure(design.tracedBill, design.round)
  if (overLimit) throw new UserError(`The pipeline was not run: ${overLimit.message}.`)
  const members = mlp === undefined ? bench.members : [memberOf(bench.members, mlp)]
  const truths = await truthOf(services, members, bench.conditions, unwatched)
  const batch = {
    evaluator: bench.evaluator,
    designs: [design],
    mlps: members.map((member) => member.mlp),
    draws: drawsOf(bench.conditions).slice(0, mostDraws),
    node: block === undefined ? output : probes[block],
    urgent: true,
  }
  await predictAll(services, batch, unwatched, (outcome, index, _, [readings]) => {
    const isFromPython = design.hashes.inputMasks[batch.node] > 0n && readings.some(({ random }) => random)
    take(outcome, truths[index], index, design.hashes.random[batch.node] || isFromPython)
  })
}

/** A picture gains little from more, and each may have to be computed again. */
const mostDrawsShown = 32

export async function neuronErrors(
  services: Services,
  subject: Subject,
  mlp: number,
  block?: string,
): Promise<NeuronErrors> {
  let result!: NeuronErrors
  await look(
    services,
    subject,
    { block, mlp, mostDraws: mostDrawsShown },
    (outcome, { means, noiseFloors }, _, isRandom) => {
      if (!Array.isArray(outcome)) throw new UserError(`This MLP failed: ${outcome.message}.`)
      const width = means.length / noiseFloors.length
      const layers = noiseFloors.map((floor, layer) => {
        const [truth, ...draws] = [means, ...outcome].map((all) =>
          Float64Array.from(all.subarray(layer * width, (layer + 1) * width)),
        )
        if (draws.some((draw) => nonFiniteFailure(draw, width))) return { truth, errors: null, scale: null }
        const errors = Array.from(meanRow(draws), (value, neuron) => value - truth[neuron])
        return {
          truth,
          errors,
          scale: isRandom && draws.length === 1 ? null : bestScale(truth, draws, floor),
        }
      })
      result = {
        truth: layers.map(({ truth }) => Array.from(truth)),
        errors: layers.map(({ errors }) => errors),
        draws: isRandom ? outcome.length : null,
        scales: layers.map(({ scale }) => scale),
      }
    },
  )
  return result
}

export async function blockErrors(services: Services, subject: Subject, block: string): Promise<BlockErrors> {
  const rows: BlockErrors['layerMse'] = []
  await look(services, subject, { block }, (outcome, { means, noiseFloors }, index) => {
    const width = means.length / noiseFloors.length
    const draws = Array.isArray(outcome)
      ? outcome.map((prediction) => layerMse(prediction, means, width))
      : []
    rows[index] = noiseFloors.map((floor, layer) => {
      const mse = mean(draws.map((draw) => draw[layer])) - floor
      return Number.isFinite(mse) ? mse : null
    })
  })
  return { block, layerMse: rows }
}
