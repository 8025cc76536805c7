/** One value of one MLP at every layer, beside a sample's and each neuron's new error. */
import { hash } from 'node:crypto'
import { LRUCache } from 'lru-cache'
import {
  PAIRED_NEURONS,
  SAMPLED_VALUES,
  type InspectedLayer,
  type InspectedValue,
  type InspectRequest,
} from '#shared/api/values'
import { slice, sum, type Tensor } from '#shared/array/index'
import { layerMse } from '#shared/contest/mlp-score'
import type { Shape } from '#shared/contest/rounds'
import { mlpKey, type Mlp } from '#shared/contest/seeds'
import { meanRow } from '#shared/contest/spread'
import { UserError } from '#shared/errors'
import { SHARED_VALUES } from '#shared/maths/steps/shared-values'
import { publishedValues, readingOf, type Reading } from '#shared/pipeline/values'
import type { Data } from '../../backends/backend'
import { unwatched } from '../../runtime/jobs'
import type { Services } from '../../runtime/services'
import { rowsOf } from '../../truth/sampling/vectors'
import { benchOf } from '../inspect'
import { samplesWithin, type SampledLayer } from '../network/sample'
import { remembered } from '../remembered'
import { memberOf, truthOf } from '../suites'
import { probeOf } from './probe'

const kept = {
  halves: new LRUCache<string, SampledLayer[][]>({ max: 6 }),
  /** By the digests of the nodes. One pass gives all a block's vectors, so that choosing another is quick. */
  passes: new LRUCache<string, Data[]>({ max: 6 }),
}

const samplesFor = (shape: Shape): number => Math.min(2 ** 17, samplesWithin(shape, 8))

function sampledHalves({ pool }: Services, mlp: Mlp): Promise<SampledLayer[][]> {
  const input = { mlp, samples: samplesFor(mlp) / 2, backend: 'cpu', pairedNeurons: PAIRED_NEURONS } as const
  const half = async (stream: number): Promise<SampledLayer[]> =>
    (await pool.run('networkSample', { ...input, stream }, { urgent: true, affinity: mlpKey(mlp) })).layers
  return remembered(kept.halves, mlpKey(mlp), () => Promise.all([half(1), half(2)]))
}

/** The entries above the diagonal. */
function pairsOf(square: Data): Data {
  const count = Math.sqrt(square.length)
  return square.filter((_, at) => Math.floor(at / count) < at % count)
}

const summed = (x: Tensor): Tensor => (x.shape.length > 1 ? summed(sum(x, 0)) : x)
const corner = (x: Tensor): Tensor =>
  [0, 1].reduce((part, axis) => slice(part, axis, 0, Math.min(PAIRED_NEURONS, x.shape[axis])), x)

export async function inspectValue(services: Services, request: InspectRequest): Promise<InspectedValue> {
  const { bench, pipeline } = await benchOf(services, request.subject)
  const { round, conditions, evaluator } = bench
  const member = memberOf(bench.members, request.mlp)
  const published = publishedValues(pipeline, round, bench.catalogueOf(pipeline))
  const reading = request.isSampled ? undefined : readingOf(request.value, published)
  const value = reading ? reading.value : request.value
  const shared = Object.keys(SHARED_VALUES).find((name): name is keyof SampledLayer => name === value)
  if (!reading && !SAMPLED_VALUES.some((name) => name === value))
    throw new UserError(`A sample has no "${value}". It has: ${SAMPLED_VALUES.join(', ')}.`)
  const isPaired = shared === 'covariance' || shared === 'preCovariance'
  const block = [reading?.block ?? request.block].find((id) => id! in bench.design(pipeline).program.probes)

  let isSummed = false
  const reduced = ({ read, ...named }: Reading, reduce: (x: Tensor) => Tensor): Reading => ({
    ...{ ...named, name: `${reduce.name} ${named.name}` },
    read: (layer) => {
      const x = read(layer)
      if (named.name === reading?.name) isSummed = x.shape.length > 1
      return reduce(x)
    },
  })
  const vectors = published.filter((each) => each.block === reading?.block && each.shape.length === 1)
  const others = vectors.some((each) => each.value === value)
    ? vectors.map(({ name }) => readingOf(name, published))
    : []
  const readings = reading ? [reading, ...others].map((each) => reduced(each, summed)) : []
  if (reading && isPaired) readings.push(reduced(reading, corner))
  const probe = probeOf(bench, { ...pipeline, output: block ?? pipeline.output }, readings)
  const { design } = probe
  const { digests } = design.hashes
  const nodes = [...new Set([probe.newError, ...probe.layers.flat().filter((id) => id !== undefined)])].sort(
    (a, b) => digests[a].localeCompare(digests[b]),
  )

  const [{ means }] = await truthOf(services, [member], conditions, unwatched)
  const question = { design, nodes, mlp: member.mlp, draw: conditions.firstDraw, inputs: { truth: means } }
  const about = [
    mlpKey(member.mlp),
    member.mlp.seed,
    question.draw,
    hash('sha1', means),
    nodes.map((id) => digests[id]),
  ]
  const [halves, found] = await Promise.all([
    sampledHalves(services, member.mlp),
    remembered(kept.passes, hash('sha1', about.join()), async () => {
      const answer = await evaluator.answer(question, { urgent: true })
      if (Array.isArray(answer)) return answer
      throw new UserError(`This MLP failed: ${answer.message}.`)
    }),
  ])
  const dataOf = (id: number | undefined): Data | undefined => found[nodes.indexOf(id!)]

  function layerOf(newError: Data, layer: number): InspectedLayer {
    const both = (name: keyof SampledLayer): Data[] => halves.map((half) => half[layer][name]!)
    const sample = shared && both(shared).map((each) => (isPaired ? pairsOf(each) : each))
    const sums = reading ? dataOf(probe.layers[0][layer]) : meanRow(sample!)
    const square = isPaired ? dataOf(probe.layers.at(-1)![layer]) : undefined
    const own = reading && (square ? pairsOf(square) : sums)
    return {
      own: own ? [...own] : null,
      sampled: sample
        ? {
            entries: [...meanRow(sample)],
            noise: Math.sqrt((layerMse(sample[0], sample[1], sample[0].length)[0] ?? 0) / 4),
          }
        : null,
      byNeuron: sums?.length === round.width ? [...sums] : null,
      newError: [...newError],
      preMean: [...meanRow(both('preMean'))],
      preVariance: [...meanRow(both('preVariance'))],
    }
  }

  return {
    name: reading?.name ?? request.value,
    entries: isPaired ? 'pairs' : isSummed ? 'sums' : 'whole',
    block: block ?? null,
    samples: samplesFor(round),
    layers: rowsOf(dataOf(probe.newError)!, round.width).map(layerOf),
  }
}
