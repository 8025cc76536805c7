/** The Gaussian story that a pipeline tells about each layer, from the values that it publishes. */
import type { Chain } from '#shared/api/network'
import type { NodeId, Program } from '#shared/array/program'
import type { Catalogue } from '#shared/blocks/define'
import type { Round } from '#shared/contest/rounds'
import type { Pipeline, PipelineBlock } from '#shared/pipeline/file'
import { presetNamed } from '#shared/pipeline/presets/index'
import { PipelineError, wiringOf } from '#shared/pipeline/validate'
import { compileProbed, keyOf, publishedValues } from '#shared/pipeline/values'

const ASSUMED = ['preMean', 'preVariance', 'gate', 'mean']

/** The first block that propagates those four values. A pipeline with a problem has none. */
function firstPropagator(pipeline: Pipeline, round: Round, catalogue: Catalogue): PipelineBlock | undefined {
  let names: string[]
  try {
    names = publishedValues(pipeline, round, catalogue).map(({ name }) => name)
  } catch (error) {
    if (error instanceof PipelineError) return undefined
    throw error
  }
  return wiringOf(pipeline, catalogue)
    .upstream(pipeline.output)
    .find(
      ({ id, type }) =>
        catalogue.get(type)!.declaration.family !== 'sampling' &&
        ASSUMED.every((value) => names.includes(`${id}.${value}`)),
    )
}

/** For each layer, the nodes of those four values, in the pipeline or else in the starter kit. */
export function assumedGaussians(
  pipeline: Pipeline,
  round: Round,
  catalogue: Catalogue,
): { program: Program; layers: NodeId[][]; chain: Chain } {
  const own = firstPropagator(pipeline, round, catalogue)
  const source = own ? pipeline : presetNamed('covariance')
  const { id, label, type } = own ?? firstPropagator(source, round, catalogue)!
  const keep = ASSUMED.map((value) => `${id}.${value}`)
  const program = compileProbed({ ...source, output: id }, round, catalogue, { keep })
  const layers = Array.from({ length: round.depth }, (_, layer) =>
    keep.map((name) => program.results[keyOf({ name, layer: layer + 1 })]),
  )
  const name = label ?? catalogue.get(type)!.declaration.title
  return { program, layers, chain: { name, isOwn: own !== undefined } }
}
