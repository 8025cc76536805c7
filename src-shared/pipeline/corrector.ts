/** Puts a corrector into a pipeline. It needs only declarations, so the window can use it. */
import { UserError } from '../errors'
import type { Pipeline, PipelineBlock } from './file'
import { isStep } from './port-types'
import { PYTHON_BLOCK } from './python'
import { freshId, Wiring, type Declarations } from './wiring'

/** The block's type, and the id of one that is added. */
export const CORRECTOR = 'corrector'

const upstreamOf = ({ blocks, output }: Pipeline, declarations: Declarations): PipelineBlock[] =>
  new Wiring(blocks, declarations).upstream(output)

/**
 * The last propagation block that the output depends on, or else the last Python estimator. There is none if the
 * pipeline has a block with the corrector's id.
 */
export function hostForCorrector(pipeline: Pipeline, declarations: Declarations): PipelineBlock | undefined {
  if (pipeline.blocks.some(({ id }) => id === CORRECTOR)) return undefined
  const upstream = upstreamOf(pipeline, declarations)
  const propagation = upstream.findLast(({ type }) => {
    const declaration = declarations(type)
    return (
      declaration?.family === 'propagation' &&
      declaration.inputs.some(({ name, type }) => name === 'steps' && isStep(type))
    )
  })
  return propagation ?? upstream.findLast(({ type }) => type === PYTHON_BLOCK)
}

/** A Python estimator publishes nothing, so covariance propagation follows the output, and publishes for it. */
function withFollower(pipeline: Pipeline, { inputs: { network } }: PipelineBlock): Pipeline {
  const taken = new Set(pipeline.blocks.map(({ id }) => id))
  const [given, follower] = ['given', 'follower'].map((id) => freshId(id, taken))
  const added: PipelineBlock[] = [
    { id: given, type: 'given-means', parameters: {}, inputs: { estimate: pipeline.output } },
    { id: follower, type: 'covariance-propagation', parameters: {}, inputs: { network, steps: given } },
  ]
  return { ...pipeline, blocks: [...pipeline.blocks, ...added], output: follower }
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
  if (host.type === PYTHON_BLOCK) return readyToTrain(withFollower(pipeline, host), declarations, [CORRECTOR])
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
