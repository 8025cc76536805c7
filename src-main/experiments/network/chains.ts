/** The Gaussian story that a pipeline tells about each layer, from the values that it publishes. */
import type { Chain } from '#shared/api/network'
import type { NodeId, Program } from '#shared/array/program'
import type { Catalogue } from '#shared/blocks/define'
import type { Round } from '#shared/contest/rounds'
import type { Pipeline, PipelineBlock } from '#shared/pipeline/file'
import { presetNamed } from '#shared/pipeline/presets/index'
import { PipelineError, wiringOf } from '#shared/pipeline/validate'
import { compileProbed, keyOf, publishedValues } from '#shared/pipeline/values'
import { splitWire } from '#shared/pipeline/wiring'

const CHAIN_TYPE = 'covariance-propagation'
/** Each restart runs the rest of the chain, so a deep network is restarted at every few layers. */
const MOST_RESTARTS = 32

type Found<Parts> = Parts & { name: string; program: Program; isOutput: boolean }

/** The first block that publishes all of `values` and passes the test, with a program that keeps them. A pipeline with a problem has none. */
function firstPublisher(
  [pipeline, round, catalogue]: [Pipeline, Round, Catalogue],
  values: string[],
  isWanted: (block: PipelineBlock) => boolean,
): Found<{ nodeOf: (value: string, layer: number) => NodeId }> | null {
  let names: string[]
  try {
    names = publishedValues(pipeline, round, catalogue).map(({ name }) => name)
  } catch (error) {
    if (error instanceof PipelineError) return null
    throw error
  }
  const block = wiringOf(pipeline, catalogue)
    .upstream(pipeline.output)
    .find((each) => isWanted(each) && values.every((value) => names.includes(`${each.id}.${value}`)))
  if (!block) return null
  const keep = values.map((value) => `${block.id}.${value}`)
  const program = compileProbed({ ...pipeline, output: block.id }, round, catalogue, { keep })
  return {
    name: block.label ?? catalogue.get(block.type)!.declaration.title,
    program,
    isOutput: splitWire(pipeline.output).block === block.id,
    nodeOf: (value, layer) => program.results[keyOf({ name: `${block.id}.${value}`, layer: layer + 1 })],
  }
}

const ASSUMED = ['preMean', 'preVariance', 'gate', 'mean']

/** For each layer, the nodes of those four values, in the first block that propagates them, or else in the starter kit. */
export function assumedGaussians(
  pipeline: Pipeline,
  round: Round,
  catalogue: Catalogue,
): Found<{ layers: NodeId[][] }> & { chain: Chain } {
  const propagates = ({ type }: PipelineBlock): boolean =>
    catalogue.get(type)!.declaration.family !== 'sampling'
  const own = firstPublisher([pipeline, round, catalogue], ASSUMED, propagates)
  const { nodeOf, ...found } =
    own ?? firstPublisher([presetNamed('covariance'), round, catalogue], ASSUMED, propagates)!
  const layers = Array.from({ length: round.depth }, (_, layer) =>
    ASSUMED.map((value) => nodeOf(value, layer)),
  )
  return { ...found, layers, chain: { name: found.name, isOwn: own !== null } }
}

interface States {
  states: { layer: number; mean: NodeId; covariance: NodeId }[]
  finalMean: NodeId
}

/**
 * The pipeline's covariance chain with its steps, if it has one, and the nodes at which it can be given other
 * moments. That block holds its moments just as it publishes them, so the kept nodes are the ones that the next
 * layer reads.
 */
export function restartableChain(
  pipeline: Pipeline,
  round: Round,
  catalogue: Catalogue,
): Found<States> | null {
  const values = ['mean', 'covariance', 'estimate']
  const chain = firstPublisher([pipeline, round, catalogue], values, ({ type }) => type === CHAIN_TYPE)
  if (!chain) return null
  const { nodeOf, ...found } = chain
  const stride = Math.ceil(round.depth / MOST_RESTARTS)
  const states = Array.from({ length: round.depth - 1 }, (_, layer) => layer)
    .filter((layer) => (layer + 1) % stride === 0)
    .map((layer) => ({ layer, mean: nodeOf('mean', layer), covariance: nodeOf('covariance', layer) }))
  return { ...found, states, finalMean: nodeOf('estimate', round.depth - 1) }
}
