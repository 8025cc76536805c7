/** Elementwise products, and a sum of one, as a single einsum. */
import { bytesOf, type Node, type NodeId } from '../array/program'
import { fusedCall, type Call, type Uses } from './call'
import { LARGE_BYTES } from './limits'
import { price } from './prices'

const MOST_AXES = 6
const MOST_FACTORS = 4

interface Factor {
  id: NodeId
  /** Those of the product that it has, a bit for each. The lowest is the last axis. */
  axes: number
}

interface Product {
  factors: Factor[]
  flops: number
}

const allOf = (rank: number): number => (1 << rank) - 1

const lettersOf = (axes: number, rank: number): string =>
  'ijklmn'.slice(0, rank).replace(/./g, (letter, at: number) => (axes & (1 << (rank - 1 - at)) ? letter : ''))

export function subscriptsOf({ factors, result, rank }: Extract<Call['fused'], { kind: 'einsum' }>): string {
  return `${factors.map((axes) => lettersOf(axes, rank))}->${lettersOf(result, rank)}`
}

/** The axes that an inner product's factor has in the outer product, where the inner one has `host`. */
function within(axes: number, host: number): number {
  let moved = 0
  for (let [bit, left] = [1, axes]; left > 0; bit <<= 1) {
    if (!(host & bit)) continue
    if (left & 1) moved |= bit
    left >>= 1
  }
  return moved
}

/** flopscope bills an einsum in its cheapest order, whatever order it is given. So only that one may be joined. */
function isCheapestOrder(factors: readonly Factor[], rank: number): boolean {
  return factors.every(({ axes }, at) => {
    if (axes === allOf(rank)) return true
    const alike = factors.filter((other, place) => place < at && other.axes === axes).length
    return rank === 2 && (alike === 0 || alike === at)
  })
}

/** Gives a function that tells, for each node in turn, the einsum that saves a call there. */
export function productFuser(
  nodes: readonly Node[],
  { isOwn, isOverwritten }: Uses,
): (id: NodeId) => Call | undefined {
  const fusedProducts = new Map<NodeId, Product>()
  const priceOf = (node: Node): number => price(node, [nodes[node.inputs[0]]])
  const isProduct = ({ op }: Node): boolean => op === 'multiply' || op === 'square' || op === 'outer'
  const isExpanded = ({ op, setup }: Node): boolean => op === 'expand' && !setup

  /** A vector that was made a column only to broadcast needs no call for that. */
  function factorOf(id: NodeId): Factor {
    const { op, attributes, inputs, shape } = nodes[id]
    const axes = allOf(shape.length)
    if (op !== 'expand' || !isExpanded(nodes[id])) return { id, axes }
    return { id: inputs[0], axes: axes ^ (1 << (shape.length - 1 - attributes.axis)) }
  }

  /** flopscope discounts one array that is given in two ways. For that, or for three, it plans on float64 stand-ins. */
  function canJoin(factors: readonly Factor[]): boolean {
    const isPlanned = factors.length > 2 || factors[0].id === factors[1].id
    return factors.every(({ id, axes }) => {
      const { shape, symmetric } = nodes[id]
      if (symmetric || shape.length === 0 || shape.includes(1)) return false
      if (isPlanned && bytesOf(nodes[id]) >= LARGE_BYTES) return false
      return factors.every((other) => other.id !== id || other.axes === axes)
    })
  }

  function alone(node: Node): Product | undefined {
    const { op, inputs, shape } = node
    if (shape.length > MOST_AXES || shape.includes(1)) return undefined
    const [a, b] = [factorOf(inputs[0]), factorOf(inputs.at(-1)!)]
    const factors = [op === 'outer' ? { id: a.id, axes: 2 } : a, b]
    return canJoin(factors) ? { factors, flops: priceOf(node) } : undefined
  }

  const isOwnProduct = (id: NodeId, reader: Node): boolean => isProduct(nodes[id]) && isOwn(id, reader)

  /** Its factors are read later than they were, so none may be overwritten meanwhile. */
  function inside(id: NodeId, reader: Node): Product | undefined {
    const product = isOwnProduct(id, reader) ? (fusedProducts.get(id) ?? alone(nodes[id])) : undefined
    return product?.factors.some((factor) => isOverwritten(factor.id)) ? undefined : product
  }

  function longer(node: Node, { factors, flops }: Product, side: number): Product | undefined {
    const inner = isOwn(node.inputs[side], node) ? inside(factors[side].id, node) : undefined
    if (!inner || inner.factors.length === MOST_FACTORS) return undefined
    const all = inner.factors.map(({ id, axes }) => ({ id, axes: within(axes, factors[side].axes) }))
    all.push(factors[1 - side])
    return canJoin(all) && isCheapestOrder(all, node.shape.length)
      ? { factors: all, flops: flops + inner.flops }
      : undefined
  }

  const einsum = (node: Node, { factors, flops }: Product, rank: number, result: number): Call =>
    fusedCall(
      node,
      factors.map(({ id }) => id),
      { kind: 'einsum', factors: factors.map(({ axes }) => axes), result, rank, flops },
    )

  function asProduct(node: Node, id: NodeId): Call | undefined {
    const expands = isExpanded(nodes[node.inputs[0]]) || isExpanded(nodes[node.inputs[1]])
    const mayJoin = expands || isOwnProduct(node.inputs[0], node) || isOwnProduct(node.inputs[1], node)
    const own = mayJoin ? alone(node) : undefined
    const product = own && (longer(node, own, 0) ?? longer(node, own, 1) ?? (expands ? own : undefined))
    if (!product) return undefined
    fusedProducts.set(id, product)
    return einsum(node, product, node.shape.length, allOf(node.shape.length))
  }

  /** Only along an axis of every factor, for einsum would otherwise sum sooner, at another price. */
  function asSum(node: Node, axis: number): Call | undefined {
    const inner = inside(node.inputs[0], node)
    const rank = node.shape.length + 1
    const summed = 1 << (rank - 1 - axis)
    if (!inner?.factors.every(({ axes }) => axes & summed)) return undefined
    return einsum(node, { ...inner, flops: inner.flops + priceOf(node) }, rank, allOf(rank) ^ summed)
  }

  return (id) => {
    const node = nodes[id]
    if (node.op === 'multiply') return asProduct(node, id)
    return node.op === 'sum' && node.attributes.axis !== null ? asSum(node, node.attributes.axis) : undefined
  }
}
