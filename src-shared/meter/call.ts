/** What an export runs: a program's operations, with some of them joined into one call or taken by Strassen's method. */
import type { Node, NodeId, Program } from '../array/program'
import type { Product } from './strassen'

/** What an index does with one axis. */
export type Key =
  | { kind: 'range'; start: number; stop: number; step: number; length: number }
  | { kind: 'at'; index: number }
  | { kind: 'new' }

export type Fusion =
  /** Views of views. */
  | { kind: 'index'; keys: readonly Key[] }
  /** The first of several views that one call makes: at these cuts, or else at every index. */
  | { kind: 'views'; axis: number; cuts?: readonly number[]; index: number }
  /** Another of them. Its input is the first. */
  | { kind: 'view'; index: number }
  /** Each factor, and the result, is a bit for each axis that it has. `flops` is the price of its operations. */
  | { kind: 'einsum'; factors: readonly number[]; result: number; rank: number; flops: number }
  | { kind: 'join'; as: 'concatenate' | 'stack'; axis: number }
  | { kind: 'strassen'; product: Product }

/** Where it is `fused`, its operation is the last one that it stands for, and its inputs are those of the whole. */
export type Call = Node & { fused?: Fusion }

/** Each call is where its node is in the program. A node that another has taken in is `UNUSED`. */
export interface Script extends Program {
  nodes: readonly Call[]
}

/** Not a spread, which takes most of a pass's time. */
export function fusedCall(node: Node, inputs: readonly NodeId[], fused: Fusion): Call {
  const { op, attributes, shape, dtype, symmetric, parts, block, frame, setup } = node
  return { op, attributes, inputs, shape, dtype, symmetric, parts, block, frame, setup, fused } as Call
}

/** A number that nothing reads, which is neither billed nor printed. */
export const UNUSED: Call = {
  op: 'scalar',
  attributes: { value: 0, dtype: 'float32' },
  inputs: [],
  shape: [],
  dtype: 'float32',
  symmetric: false,
  parts: undefined,
  block: '',
  frame: 0,
  setup: true,
}

export interface Uses {
  /** Whether this reader alone needs it, and is in the same block and routine, whose arguments must stay its own. */
  isOwn: (id: NodeId, reader: Node) => boolean
  /** By `fill_diagonal`. */
  isOverwritten: (id: NodeId) => boolean
}
