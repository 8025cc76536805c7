import { dispatch, sameRule, type DType, type Node, type NodeId, type Op } from '#shared/array/program'
import { NumericalError, failureAt, type Data } from '../backend'
import { asFloat64 } from './matrix'
import type { Step } from '../plan/steps'
import { HOST_RULES, type HostContext } from './rules'

/** What every back end leaves to the host. */
export const HOST_OPS = [
  'weights',
  'input',
  'scalar',
  'constant',
  'full',
  'eye',
  'normal',
  'argsort',
  'cholesky',
  'solve',
  'qr',
  'eigh',
  'part',
] as const

export const isHostOp = (op: Op): boolean => (HOST_OPS as readonly Op[]).includes(op)

/** Entries for a device's table, for the operations that never reach it. */
export function hostOnly<O extends Op>(ops: readonly O[]): Record<O, (node: Node) => never> {
  return sameRule(ops, ({ op }: Node): never => {
    throw new Error(`${op} runs on the host`)
  })
}

/** Values as the fast back ends hold them: masks in float32, and indices in float64. */
export function stored(data: Data, dtype: DType): Data {
  if (dtype === 'float64' || dtype === 'int64') return asFloat64(data)
  return data instanceof Float32Array ? data : new Float32Array(data)
}

export async function runOnHost(
  nodes: readonly Node[],
  id: NodeId,
  inputs: readonly Data[],
  context: HostContext,
): Promise<Data> {
  const node = nodes[id]
  const operands = node.inputs.map((input, at) => ({ ...nodes[input], data: inputs[at] }))
  try {
    return await dispatch(HOST_RULES, node, operands, context)
  } catch (error) {
    throw error instanceof NumericalError ? failureAt(node, error.message) : error
  }
}

/** One host operation as a step over plain values. */
export function hostStep(nodes: readonly Node[], id: NodeId, isExact: boolean): Step<Data> {
  const { inputs, dtype } = nodes[id]
  return {
    computes: [id],
    reads: inputs,
    async run(values, context) {
      const data = await runOnHost(
        nodes,
        id,
        inputs.map((input) => values.get(input)!),
        context,
      )
      values.set(id, isExact ? data : stored(data, dtype))
    },
  }
}
