/** From the values in a pipeline to what a block's body gets. */
import { sameShape } from '../array/infer'
import { sizeOf } from '../array/program'
import { shapeText, valuesOf, type ArrayValues } from '../array/stored'
import { emit, input, named, Tensor } from '../array/trace'
import type { NetworkShape, ParameterValue } from '../blocks/declaration'
import type { Block, Catalogue } from '../blocks/define'
import { UserError } from '../errors'
import { isArray } from './arrays'
import type { Pipeline, PipelineBlock } from './file'
import { findParameter } from './overrides'
import { parameterProblems, PipelineError } from './validate'

type Settings = Record<string, ParameterValue>

function arrayOf(
  id: string,
  { arrays }: Block,
  name: string,
  settings: Settings,
  network: NetworkShape,
): ArrayValues {
  try {
    const [given, shape] = [settings[name], arrays[name].shapeOf(network, settings)]
    if (!isArray(given)) return { shape, values: arrays[name].startOf(shape, settings) }
    const isTransposed = sameShape(given.shape.toReversed(), shape)
    const remedy = isTransposed
      ? 'It looks transposed.'
      : `Go back to the settings that it was made for, or reset it (${id}.${name}=start) and train it again.`
    if (!sameShape(given.shape, shape))
      throw new UserError(
        `${name} is ${shapeText(given.shape)}, and with these settings on a ${network.width}×${network.depth} network it must be ${shapeText(shape)}. ${remedy}`,
      )
    const values = valuesOf(given, name)
    if (values.length === sizeOf(shape)) return { shape, values }
    throw new UserError(`${name} has ${values.length} values, so its shape cannot be ${shapeText(shape)}.`)
  } catch (error) {
    if (!(error instanceof UserError)) throw error
    throw new PipelineError({ block: id, parameter: name, message: error.message })
  }
}

/** A number that each run supplies. JavaScript's own arithmetic would make NaN of it. */
function varyingNumber(block: string, parameter: string): Tensor {
  return Object.assign(input(`${block}.${parameter}`, []), {
    [Symbol.toPrimitive]: () => {
      const message = `${parameter} cannot change without a new trace, since the block computes with it outside a formula.`
      throw new PipelineError({ block, parameter, message })
    },
  })
}

/** Call it while the block is being traced. Those named in `inputs` become inputs of the program. */
export function tracedParameters(
  { id, parameters }: PipelineBlock,
  block: Block,
  network: NetworkShape,
  inputs: readonly string[] = [],
): Record<string, unknown> {
  const settings = block.schema.parse(parameters) as Settings
  const traced: Record<string, Tensor> = {}
  for (const name in settings) {
    const isInput = inputs.includes(`${id}.${name}`)
    if (Object.hasOwn(block.arrays, name)) {
      const { shape, values } = arrayOf(id, block, name, settings, network)
      traced[name] = isInput
        ? input(`${id}.${name}`, shape)
        : emit('constant', [], { values, shape, dtype: 'float32' })
      named({ [`${id}_${name}`]: traced[name] })
    } else if (isInput) traced[name] = varyingNumber(id, name)
  }
  return { ...settings, ...traced }
}

/** Of every block that the catalogue knows, whether or not they have been set. */
export function arrayParametersOf(
  { blocks }: Pipeline,
  catalogue: Catalogue,
): { block: string; parameter: string }[] {
  return blocks.flatMap(({ id, type }) =>
    Object.keys(catalogue.get(type)?.arrays ?? {}).map((parameter) => ({ block: id, parameter })),
  )
}

/** What a parameter holds now, as an input takes it. A number has no axes. */
export function parameterValues(
  pipeline: Pipeline,
  path: string,
  network: NetworkShape,
  catalogue: Catalogue,
): ArrayValues {
  const { block: id, declaration, value } = findParameter(pipeline, path, catalogue)
  const { name: parameter, kind } = declaration
  if (kind === 'number') return { shape: [], values: Float32Array.of(Number(value)) }
  if (kind !== 'array')
    throw new PipelineError({
      block: id,
      parameter,
      message: `${parameter} is neither a real number nor an array.`,
    })
  const given = pipeline.blocks.find((block) => block.id === id)!
  const block = catalogue.get(given.type)!
  const [problem] = parameterProblems(given, block)
  if (problem) throw new PipelineError({ ...problem, block: id })
  return arrayOf(id, block, parameter, block.schema.parse(given.parameters) as Settings, network)
}
