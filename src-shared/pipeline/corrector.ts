/** Puts a corrector into a pipeline. It needs only declarations, so the window can use it. */
import { UserError } from '../errors'
import type { Pipeline, PipelineBlock } from './file'
import { isStep } from './port-types'
import { Wiring, type Declarations } from './wiring'

/** The block's type, and the id of one that is added. */
export const CORRECTOR = 'corrector'

const upstreamOf = ({ blocks, output }: Pipeline, declarations: Declarations): PipelineBlock[] =>
  new Wiring(blocks, declarations).upstream(output)

/** The last propagation block that the output depends on, if the pipeline has no block with the corrector's id. */
export function hostForCorrector(pipeline: Pipeline, declarations: Declarations): PipelineBlock | undefined {
  if (pipeline.blocks.some(({ id }) => id === CORRECTOR)) return undefined
  return upstreamOf(pipeline, declarations).findLast(({ type }) => {
    const declaration = declarations(type)
    return (
      declaration?.family === 'propagation' &&
      declaration.inputs.some(({ name, type }) => name === 'steps' && isStep(type))
    )
  })
}

/**
 * The pipeline that training these blocks means. It gains a corrector, as the last step of its last propagation
 * block, if they name one that it lacks, or if they name nothing and it has no array.
 */
export function readyToTrain(
  pipeline: Pipeline,
  declarations: Declarations,
  blocks: readonly string[],
): Pipeline {
  const hasArray = ({ type }: PipelineBlock): boolean =>
    declarations(type)?.parameters.some(({ kind }) => kind === 'array') ?? false
  const isWanted =
    blocks.length > 0 ? blocks.includes(CORRECTOR) : !upstreamOf(pipeline, declarations).some(hasArray)
  if (!isWanted || pipeline.blocks.some(({ id }) => id === CORRECTOR)) return pipeline
  const host = hostForCorrector(pipeline, declarations)
  if (!host)
    throw new UserError(
      `${pipeline.name} has no propagation block for a corrector to go into. Name the parameters to train.`,
    )
  const { steps: after } = host.inputs
  const wired = { ...host, inputs: { ...host.inputs, steps: CORRECTOR } }
  const added: PipelineBlock = {
    id: CORRECTOR,
    type: CORRECTOR,
    parameters: {},
    inputs: after ? { after } : {},
  }
  return { ...pipeline, blocks: [...pipeline.blocks.map((block) => (block === host ? wired : block)), added] }
}
