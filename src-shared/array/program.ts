/**
 * A program is a traced estimator: a flat, serialisable list of array operations with static shapes.
 * The bill, the back ends and the Python printer all read it, so they cannot drift apart.
 *
 * Each operation is one `flopscope.numpy` call and means what numpy means. Arrays are row-major.
 * The tracer casts explicitly, so the numeric operands of one operation always share a dtype.
 */

export type DType = 'float32' | 'float64' | 'int64' | 'bool'
export type FloatDType = 'float32' | 'float64'
export type Shape = readonly number[]

export interface ArrayType {
  shape: Shape
  dtype: DType
  /** flopscope's symmetry tag, which nearly halves elementwise prices. Only square matrices carry it. */
  symmetric: boolean
  /** Set on a factorisation, whose results are read through `part`. */
  parts?: readonly ArrayType[]
}

export interface Draw {
  count: number
  dtype: FloatDType
}

export const UNARY_OPS = [
  'negative',
  'abs',
  'sign',
  'square',
  'sqrt',
  'exp',
  'log',
  'arcsin',
  'tanh',
  'arcsinh',
] as const
export const ARITHMETIC_OPS = ['add', 'subtract', 'multiply', 'divide', 'maximum', 'minimum'] as const
export const COMPARISON_OPS = ['greater', 'greaterEqual', 'logicalAnd'] as const
export const REDUCTION_OPS = ['sum', 'mean', 'max'] as const

export type UnaryOp = (typeof UNARY_OPS)[number]
export type ArithmeticOp = (typeof ARITHMETIC_OPS)[number]
export type ComparisonOp = (typeof COMPARISON_OPS)[number]
export type ReductionOp = (typeof REDUCTION_OPS)[number]

type None = Record<string, never>

/** How the bill and the export take a product. Back ends run the plain one. */
export interface StrassenPlan {
  /** Of Strassen-Winograd, each on all the blocks at once. */
  levels: number
  /**
   * How the smallest blocks are multiplied: whole; by one more level, whose halves may be uneven; or, where the
   * result is symmetric, in this many strips that end at the diagonal.
   */
  leaves: 'whole' | 'halves' | number
}

/** Every operation, with its static attributes. Binary operations and `where` broadcast. */
export interface Attributes
  extends Record<UnaryOp | ArithmeticOp | ComparisonOp, None>, Record<ReductionOp, { axis: number | null }> {
  /** One layer's float32 matrix, indexed [in][out]. */
  weights: { layer: number; width: number }
  /** An array that each run supplies under this name. */
  input: { name: string; shape: Shape; dtype: DType }
  /** A Python number: free, and of the dtype of the array beside it. It may be infinite, never NaN. */
  scalar: { value: number; dtype: FloatDType }
  /** An array parameter's values are a Float32Array, which is shared and never copied. */
  constant: { values: ArrayLike<number>; shape: Shape; dtype: DType }
  full: { value: number; shape: Shape; dtype: FloatDType }
  eye: { size: number; dtype: FloatDType }
  /** `standard_normal` from the one `default_rng(mlp.seed)`, once the `earlier` draws have been taken. */
  normal: { shape: Shape; dtype: FloatDType; earlier: readonly Draw[] }

  /** The standard normal distribution. flopscope returns float64 whatever it is given. */
  normCdf: None
  normPdf: None
  /** (condition, then, otherwise) */
  where: None
  /** `astype`: always a fresh, untagged array, so it is also the copy. */
  cast: { dtype: DType }

  /** numpy's `@`: vectors, matrices, and stacks of matrices with broadcast leading axes. */
  matmul: { strassen?: StrassenPlan; isLastStrip?: true }
  /** u ⊗ v, tagged when both are one node. */
  outer: None
  /** Xᵀ X, tagged. */
  gram: { strassen?: StrassenPlan }
  /** (S, W) to Wᵀ S W, tagged when S is. */
  sandwich: None

  transpose: { axes: readonly number[] }
  slice: { axis: number; start: number; stop: number; step: number }
  /** One index along an axis, which is dropped. */
  select: { axis: number; index: number }
  /** A new axis of length 1. */
  expand: { axis: number }
  diagonal: None

  reshape: { shape: Shape }
  concatenate: { axis: number }
  /** Along a new first axis. */
  stack: None
  /** (array, int64 vector of indices) */
  take: { axis: number }
  /** A vector as a diagonal matrix, tagged. */
  diag: None
  /** (square matrix, vector or scalar). Python writes in place; a pass adds a copy where that would show. */
  withDiagonal: None
  /** The identity on values. flopscope checks the symmetry, raises on a gap or a NaN, and grants the tag. */
  asSymmetric: None

  /** Of a vector: ascending, stable, NaN last. */
  argsort: None
  /** The lower factor. */
  cholesky: None
  /** (square matrix, vector or matrix) */
  solve: None
  /** Reduced, of a tall or square matrix: parts Q and R. The signs of R's diagonal are unspecified. */
  qr: None
  /** Parts: ascending eigenvalues, and eigenvectors as columns with unspecified signs. Reads the lower triangle. */
  eigh: None
  part: { index: number }
}

export type Op = keyof Attributes
export type NodeId = number

export interface NodeOf<O extends Op> extends ArrayType {
  op: O
  attributes: Attributes[O]
  /** Earlier nodes, by position in the program. */
  inputs: readonly NodeId[]
  /** The id of the block that pays for it. */
  block: string
  frame: number
  /** It needs no weights, draws or inputs, so it runs once in the unbilled `setup()`. */
  setup: boolean
}
export type Node = { [O in Op]: NodeOf<O> }[Op]

/** Where in the source a node was traced. Only the Python printer cares. Frame 0 is the root. */
export interface Frame {
  kind: 'root' | 'block' | 'routine' | 'loop' | 'turn'
  parent: number
  /** A block's heading, a routine's name, or a loop's counter. */
  name: string
  doc?: string
  /** A turn's value of the counter. */
  index?: number
}

/** What the source calls a node within a frame. */
export interface Label {
  frame: number
  node: NodeId
  name: string
}

export interface Program {
  width: number
  depth: number
  nodes: readonly Node[]
  frames: readonly Frame[]
  labels: readonly Label[]
  /** For an estimator, the float32 [depth][width] layer means. */
  output: NodeId
  /** Each block's own [depth][width] estimate by block id, where the output depends on it. */
  probes: Readonly<Record<string, NodeId>>
  /** Further results by name, kept whether or not the output depends on them. */
  results: Readonly<Record<string, NodeId>>
}

/** One rule per operation, so that a missing rule does not compile. */
export type OpTable<Arguments extends unknown[], Result> = {
  [O in Op]: (node: NodeOf<O>, ...rest: Arguments) => Result
}

export function dispatch<Arguments extends unknown[], Result, O extends Op>(
  table: OpTable<Arguments, Result>,
  node: NodeOf<O>,
  ...rest: Arguments
): Result {
  return table[node.op](node, ...rest)
}

/** Table entries for a family of operations that share a rule. */
export function sameRule<O extends Op, Rule>(ops: readonly O[], rule: Rule): Record<O, Rule> {
  return Object.fromEntries(ops.map((op) => [op, rule])) as Record<O, Rule>
}

export function operandsOf({ nodes }: Program, { inputs }: Node): Node[] {
  return inputs.map((input) => nodes[input])
}

/** Whether each run brings its value, so that nothing in the program computes it. */
export const isSupplied = ({ op }: Node): boolean => op === 'weights' || op === 'input'

export function sizeOf(shape: Shape): number {
  return shape.reduce((size, length) => size * length, 1)
}

export function bytesOf({ shape, dtype }: ArrayType): number {
  return sizeOf(shape) * { float32: 4, float64: 8, int64: 8, bool: 1 }[dtype]
}

export const ELEMENTWISE_OPS: ReadonlySet<Op> = new Set<Op>([
  ...UNARY_OPS,
  ...ARITHMETIC_OPS,
  ...COMPARISON_OPS,
  'normCdf',
  'normPdf',
  'where',
  'cast',
])

/** In Python these share their operand's memory. */
export const VIEW_OPS: ReadonlySet<Op> = new Set<Op>([
  'transpose',
  'slice',
  'select',
  'expand',
  'diagonal',
  'reshape',
  'asSymmetric',
  'part',
])

/** For each node, the deepest layer whose weights it needs, from 1. It is 0 where it needs none. */
export function deepestLayers({ nodes }: Program): number[] {
  const layers: number[] = []
  for (const node of nodes) {
    const own = node.op === 'weights' ? node.attributes.layer + 1 : 0
    layers.push(node.inputs.reduce((deepest, input) => Math.max(deepest, layers[input]), own))
  }
  return layers
}
