/** Builds one stretch's ONNX graph. A node is written when it is first asked for, so that it can be fused. */
import { dispatch, sizeOf, type DType, type Node, type NodeId, type Shape } from '#shared/array/program'
import { ELEMENT_TYPES, OnnxGraph, type Attribute, type ConstantData } from './onnx'
import { ONNX_RULES } from './rules'

/** Masks and indices cross a session's border as floats. */
export const BORDER_TYPES = {
  float32: 'float32',
  bool: 'float32',
  float64: 'float64',
  int64: 'float64',
} as const

export class Builder {
  readonly graph = new OnnxGraph()
  /** The nodes from outside the stretch that it reads, by their names in the graph. */
  readonly inputs = new Map<string, NodeId>()
  private readonly names = new Map<NodeId, string>()
  private readonly constants = new Map<string, string>()

  constructor(
    readonly nodes: readonly Node[],
    /** Whether a node belongs to this stretch. */
    readonly isInside: (id: NodeId) => boolean,
    /** Whether it also has just one reader, which may then compute it along the way. */
    readonly isPrivate: (id: NodeId) => boolean,
  ) {}

  valueOf(id: NodeId): string {
    let name = this.names.get(id)
    if (name === undefined) this.names.set(id, (name = this.write(id)))
    return name
  }

  add(operator: string, inputs: readonly string[], attributes?: Record<string, Attribute>): string {
    return this.graph.add(operator, inputs, attributes)
  }

  reshape(name: string, shape: Shape): string {
    return this.add('Reshape', [name, this.integers(shape)])
  }

  integers(values: readonly number[], shape: Shape = [values.length]): string {
    return this.constant(`${values} ${shape}`, () => BigInt64Array.from(values, BigInt), shape)
  }

  /** A scalar, or an array with the one value throughout. */
  filled(value: number, dtype: DType, shape: Shape = []): string {
    const Floats = dtype === 'float64' ? Float64Array : Float32Array
    const key = `${Object.is(value, -0) ? '-0' : value} ${dtype} ${shape}`
    return this.constant(key, () => new Floats(sizeOf(shape)).fill(value), shape)
  }

  cast(name: string, from: DType, to: DType): string {
    return from === to ? name : this.add('Cast', [name], { to: ELEMENT_TYPES[to] })
  }

  private constant(key: string, make: () => ConstantData, shape: Shape): string {
    if (!this.constants.has(key)) this.constants.set(key, this.graph.constant(make(), shape))
    return this.constants.get(key)!
  }

  private write(id: NodeId): string {
    const node = this.nodes[id]
    if (node.op === 'scalar') return this.filled(node.attributes.value, node.dtype)
    if (this.isInside(id)) return dispatch(ONNX_RULES, node, this)
    const name = this.graph.input(`n${id}`, BORDER_TYPES[node.dtype], node.shape)
    this.inputs.set(name, id)
    return this.cast(name, BORDER_TYPES[node.dtype], node.dtype)
  }
}
