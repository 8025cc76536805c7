/** Inputs that outside code computes. Their bill cannot be traced, so it is measured, and may differ by MLP. */
import type { Node, Program, Shape } from '../array/program'
import { input, originOf, type Tensor } from '../array/trace'

/** On one MLP. */
export interface Spent {
  flops: number
  calls: number
  /** Processor time outside the meter, beyond what making its calls explains. */
  outsideSeconds: number
}

export interface Supplier {
  /** On each MLP that it has been measured on. */
  spent(): readonly Spent[]
}

export interface Supplied<Kind extends Supplier = Supplier> {
  block: string
  /** The input's. */
  name: string
  supplier: Kind
}

/** By a node's attributes, which every pass hands on as they are. A program itself stays plain data. */
const suppliers = new WeakMap<object, Supplier>()
const found = new WeakMap<Program['nodes'], Supplied[]>()

/** `name` must change with whatever the supplier's values could. */
export const hasSupplier = ({ attributes }: Node): boolean => suppliers.has(attributes)

export function suppliedInput(name: string, shape: Shape, supplier: Supplier): Tensor {
  const tensor = input(name, shape)
  suppliers.set(originOf(tensor).node.attributes, supplier)
  return tensor
}

export function suppliedIn({ nodes }: Program): Supplied[] {
  if (!found.has(nodes)) {
    const supplied = nodes.flatMap(({ op, attributes, block }) =>
      op === 'input' && suppliers.has(attributes)
        ? { block, name: attributes.name, supplier: suppliers.get(attributes)! }
        : [],
    )
    found.set(nodes, supplied)
  }
  return found.get(nodes)!
}
