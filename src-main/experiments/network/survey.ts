/** What the Network screen shows of one MLP. Its sample is kept, so an edit redoes only the pipeline's part. */
import { hash } from 'node:crypto'
import { LRUCache } from 'lru-cache'
import {
  RARE_SHARE,
  type LayerSurvey,
  type NetworkSurvey,
  type NeuronSurvey,
  type SurveyRequest,
} from '#shared/api/network'
import type { Program } from '#shared/array/program'
import { mlpKey, type Mlp } from '#shared/contest/seeds'
import { UserError } from '#shared/errors'
import { meanRadius } from '#shared/maths/gaussian'
import type { Data } from '../../backends/backend'
import { catalogueFor } from '../../own-blocks/recorded'
import { hashNodes } from '../../runtime/evaluation/hashes'
import type { Watcher } from '../../runtime/jobs'
import type { Services } from '../../runtime/services'
import type { TaskOptions } from '../../runtime/tasks/index'
import { meanOf, meanSquareOf } from '../../truth/sampling/vectors'
import { remembered } from '../remembered'
import { memberOf, resolveSuite } from '../suites'
import { assumedGaussians } from './chains'
import { histogramOf } from './histogram'
import type { SampledLayer } from './sample'
import type { NetworkSample } from './sample-task'

const kept = {
  samples: new LRUCache<string, NetworkSample>({ max: 6 }),
  /** `gaussians` holds four arrays a layer, as `assumedGaussians` lists them. */
  neurons: new LRUCache<string, NetworkSample & { gaussians: Data[] }>({ max: 6 }),
}

/** The share of the whole work that is done once the network is sampled. */
const SAMPLED = 0.85

function keyOf(mlp: Mlp, { samples, backend }: SurveyRequest, program?: Program): string {
  const digest = program && hashNodes(program).digests[program.output]
  return hash('sha1', [mlpKey(mlp), mlp.seed, samples, backend, digest].join())
}

export function layerOf({ skew, kurtosis, gate, mean, variance }: SampledLayer): LayerSurvey {
  const width = gate.length
  const dead = gate.filter((firing) => firing < RARE_SHARE).length
  const alwaysOn = gate.filter((firing) => firing > 1 - RARE_SHARE).length
  // With no biases h = r g(u), and the radius r is independent of the direction u. Fixing r at E r
  // therefore removes Var(r) E g² = (1 − (E r)² / n) E h².
  const radialShare = 1 - meanRadius(width) ** 2 / width
  return {
    skewness: Math.sqrt(meanSquareOf(skew)),
    excessKurtosis: Math.sqrt(meanSquareOf(kurtosis)),
    ...{ dead, alwaysOn, kink: width - dead - alwaysOn },
    variance: meanOf(variance),
    radialVariance: radialShare * (meanOf(variance) + meanSquareOf(mean)),
  }
}

export async function surveyNetwork(
  services: Services,
  request: SurveyRequest,
  watcher: Watcher,
): Promise<NetworkSurvey> {
  const { pool } = services
  const { pipeline, samples } = request
  const { round, members } = await resolveSuite(services, request.suite, watcher)
  const { mlp, name } = memberOf(members, request.mlp)
  // A survey is too short to be worth a race with the GPU.
  const backend = request.backend === 'auto' ? 'cpu' : request.backend
  const stage = (from: number, to: number): TaskOptions => ({
    ...{ threads: pool.size, signal: watcher.signal, affinity: mlpKey(mlp) },
    onProgress: ({ fraction, label }) =>
      watcher.progress({
        fraction: from + (to - from) * Math.min(1, fraction ?? 0),
        label: label || 'Propagating',
      }),
  })

  const assumed = assumedGaussians(pipeline, round, catalogueFor(services, pipeline))
  const key = keyOf(mlp, request, assumed.program)
  const { layers, histograms } = await remembered(kept.neurons, key, async () => {
    const sample = await remembered(kept.samples, keyOf(mlp, request), () =>
      pool.run(
        'networkSample',
        { mlp, samples, backend, stream: 0, withHistograms: true },
        stage(0, SAMPLED),
      ),
    )
    const [program, wanted] = [assumed.program, assumed.layers.flat()]
    const input = { key, program, wanted, mlp, seed: mlp.seed, backend }
    const result = await pool.run('predict', input, stage(SAMPLED, 1))
    if ('error' in result) throw new UserError(`${assumed.chain.name} fails on ${name}: ${result.error}`)
    return { ...sample, gaussians: result.values }
  })
  return {
    key,
    mlpName: name,
    width: mlp.width,
    samples: histograms[0].rows,
    layers: layers.map(layerOf),
    assumedBy: assumed.chain,
  }
}

export function surveyNeuron(key: string, layer: number, neuron: number): NeuronSurvey {
  const found = kept.neurons.get(key)
  if (!found) throw new UserError('These samples are no longer kept. Sample the network again.')
  const [sampled, histograms] = [found.layers.at(layer), found.histograms[layer]]
  if (!sampled || neuron >= sampled.mean.length)
    throw new UserError(`There is no neuron ${neuron + 1} in layer ${layer + 1}.`)
  const [mean, variance, firing, meanAfter] = found.gaussians
    .slice(4 * layer, 4 * layer + 4)
    .map((values) => values[neuron])
  return {
    histogram: histogramOf(histograms, neuron),
    mean: sampled.preMean[neuron],
    deviation: Math.sqrt(sampled.preVariance[neuron]),
    skewness: sampled.skew[neuron],
    excessKurtosis: sampled.kurtosis[neuron],
    firing: sampled.gate[neuron],
    meanAfter: sampled.mean[neuron],
    meanAfterError: Math.sqrt(sampled.variance[neuron] / histograms.rows),
    assumed: { mean, deviation: Math.sqrt(variance), firing, meanAfter },
  }
}
