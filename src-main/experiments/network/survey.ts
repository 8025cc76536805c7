/** Gathers what the Network screen shows. Each stage is kept, so an edit redoes only those that it touches. */
import { hash } from 'node:crypto'
import { LRUCache } from 'lru-cache'
import type { NetworkSurvey, NeuronSurvey, Restart, SurveyRequest } from '#shared/api/network'
import type { Program } from '#shared/array/program'
import { mlpKey, type Mlp } from '#shared/contest/seeds'
import { UserError } from '#shared/errors'
import { formatCount } from '#shared/format'
import type { Data } from '../../backends/backend'
import { hashNodes } from '../../runtime/evaluation/hashes'
import { processBytes, spread } from '../../runtime/evaluation/resources'
import type { Watcher } from '../../runtime/jobs'
import type { Services } from '../../runtime/services'
import { resolveSuite } from '../suites'
import type { TaskOptions } from '../../runtime/tasks/index'
import { catalogueFor } from '../../own-blocks/recorded'
import { assumedGaussians, restartableChain } from './chains'
import { layerOf, neuronOf, type Tally } from './tally'

const kept = {
  tallies: new LRUCache<string, Tally[]>({ max: 6 }),
  restarts: new LRUCache<string, Restart[]>({ max: 64 }),
  /** `gaussians` holds four arrays a layer, as `assumedGaussians` lists them. */
  neurons: new LRUCache<string, { tallies: Tally[]; gaussians: Data[] }>({ max: 6 }),
}

async function remembered<Value extends object>(
  cache: LRUCache<string, Value>,
  key: string,
  make: () => Promise<Value>,
): Promise<Value> {
  const value = cache.get(key) ?? (await make())
  cache.set(key, value)
  return value
}

/** The share of the whole work that is done when each stage ends. */
const [TALLIED, ASSUMED] = [0.35, 0.4]

function keyOf(mlp: Mlp, { samples, backend }: SurveyRequest, program?: Program): string {
  const digest = program && hashNodes(program).digests[program.output]
  return hash('sha1', [mlpKey(mlp), mlp.seed, samples, backend, digest].join())
}

/** The product of two independent samples' errors estimates the squared error without their noise. */
function restartOf(layer: number, first: Float64Array, second: Float64Array): Restart {
  const average = (of: (a: number, b: number) => number): number =>
    first.reduce((sum, error, neuron) => sum + of(error, second[neuron]), 0) / first.length
  return { layer, mse: average((a, b) => a * b), noise: average((a, b) => (a - b) ** 2 / 4) }
}

export async function surveyNetwork(
  services: Services,
  request: SurveyRequest,
  watcher: Watcher<NetworkSurvey>,
): Promise<NetworkSurvey> {
  const { pool } = services
  const { pipeline, samples } = request
  const { round, members } = await resolveSuite(services, request.suite, watcher)
  if (request.mlp >= members.length)
    throw new UserError(`The suite has only ${formatCount(members.length, 'MLP')}.`)
  const { mlp, name } = members[request.mlp]
  // A survey is too short to be worth a race with the GPU.
  const backend = request.backend === 'auto' ? 'cpu' : request.backend
  const catalogue = catalogueFor(services, pipeline)
  const stage = (from: number, to: number, threads = pool.size): TaskOptions => ({
    ...{ threads, signal: watcher.signal, affinity: mlpKey(mlp) },
    onProgress: ({ fraction, label }) =>
      watcher.progress({
        fraction: from + (to - from) * Math.min(1, fraction ?? 0),
        label: label || 'Propagating',
      }),
  })

  const assumed = assumedGaussians(pipeline, round, catalogue)
  const key = keyOf(mlp, request, assumed.program)
  const { tallies } = await remembered(kept.neurons, key, async () => {
    const tallies = await remembered(kept.tallies, keyOf(mlp, request), () =>
      pool.run('networkTally', { mlp, samples, backend }, stage(0, TALLIED)),
    )
    const [program, wanted] = [assumed.program, assumed.layers.flat()]
    const input = { key, program, wanted, mlp, seed: mlp.seed, backend }
    const result = await pool.run('predict', input, stage(TALLIED, ASSUMED))
    if ('error' in result) throw new UserError(`${assumed.name} fails on ${name}: ${result.error}`)
    return { tallies, gaussians: result.values }
  })
  const chain = restartableChain(pipeline, round, catalogue)
  const survey = {
    key,
    mlpName: name,
    width: mlp.width,
    samples: tallies[0].rows,
    layers: tallies.map(layerOf),
    assumedBy: assumed.chain,
    restarted: chain && { name: chain.name, isOutput: chain.isOutput },
    restarts: null,
  }
  if (!chain) return survey
  watcher.partial?.(() => survey)

  const { program, states, finalMean } = chain
  const restarts = await remembered(kept.restarts, keyOf(mlp, request, program), async () => {
    const momentBytes = 16 * states.length * mlp.width ** 2
    const { processes, threads } = spread(pool.size, 2, processBytes(program) + momentBytes)
    const input = { mlp, samples: Math.ceil(samples / 2), backend, program, states, finalMean }
    const middle = processes > 1 ? 1 : (ASSUMED + 1) / 2
    const [first, second] = await Promise.all([
      pool.run('networkRestarts', { ...input, stream: 1 }, stage(ASSUMED, middle, threads)),
      pool.run(
        'networkRestarts',
        { ...input, stream: 2 },
        { ...stage(middle, 1, threads), ...(processes > 1 && { onProgress: undefined }) },
      ),
    ])
    const layers = [0, ...states.map(({ layer }) => layer + 1)]
    return layers.map((layer, index) => restartOf(layer, first[index], second[index]))
  })
  return { ...survey, restarts }
}

export function surveyNeuron(key: string, layer: number, neuron: number): NeuronSurvey {
  const found = kept.neurons.get(key)
  if (!found) throw new UserError('These samples are no longer kept. Sample the network again.')
  const tally = found.tallies.at(layer)
  if (!tally || neuron >= tally.centres.length)
    throw new UserError(`There is no neuron ${neuron + 1} in layer ${layer + 1}.`)
  const [mean, variance, firing, meanAfter] = found.gaussians
    .slice(4 * layer, 4 * layer + 4)
    .map((values) => values[neuron])
  return { ...neuronOf(tally, neuron), assumed: { mean, deviation: Math.sqrt(variance), firing, meanAfter } }
}
