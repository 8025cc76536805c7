/** A pipeline's program, with the values that a user asks for as further results. */
import { cast, subtract, type Tensor } from '#shared/array/index'
import type { NodeId } from '#shared/array/program'
import { input, traceOnto, weightMatrices } from '#shared/array/trace'
import { newErrors } from '#shared/maths/new-errors'
import type { Pipeline } from '#shared/pipeline/file'
import { compileProbed, keyOf, type Reading } from '#shared/pipeline/values'
import { hashNodes } from '../../runtime/evaluation/hashes'
import type { Question } from '../../runtime/evaluation/plan'
import type { Bench } from '../runs'

export interface Probe {
  design: Question['design']
  /** For each reading, its node at each layer that has it. */
  layers: (NodeId | undefined)[][]
  /** Of truth less the output. It reads the input `truth`. */
  newError: NodeId
}

export function probeOf({ round, catalogueOf }: Bench, pipeline: Pipeline, read: readonly Reading[]): Probe {
  const probed = compileProbed(pipeline, round, catalogueOf(pipeline), { read })
  const program = traceOnto(probed, (tensorAt) => {
    const output = tensorAt(probed.output)
    const truth = input('truth', output.shape)
    const results: Record<string, Tensor> = {
      newError: newErrors(subtract(truth, output), truth, weightMatrices(round.width, round.depth)),
    }
    for (const [key, id] of Object.entries(probed.results)) results[key] = cast(tensorAt(id), 'float32')
    return { output, results }
  })
  const nodesOf = ({ name }: Reading): NodeId[] =>
    Array.from({ length: round.depth }, (_, layer) => program.results[keyOf({ name, layer: layer + 1 })])
  return {
    design: { program, hashes: hashNodes(program) },
    layers: read.map(nodesOf),
    newError: program.results.newError,
  }
}
