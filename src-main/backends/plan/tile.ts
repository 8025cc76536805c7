/**
 * Cuts tall arrays, such as a sampler's activations, into tiles of rows, and takes each tile as far as it
 * can go before the next begins. A tile stays in the processor's cache, memory does not grow with the
 * sample count, and no array outgrows a GPU buffer or Electron's allocator.
 */
import { sizeOf, type Node, type NodeId } from '#shared/array/program'
import { rowOperands } from './rows'
import { narrow, type Schedule } from './schedule'
import { TileStore, type TileSize } from './tile-store'

/** The tiles of a node's result, where they can be had from those of its operands. */
function split(node: Node, store: TileStore): NodeId[] | undefined {
  const tiles = store.tilesOf(node.inputs[0])
  if (node.op === 'concatenate' && node.attributes.axis === 0) {
    if (!store.isTall(node.shape)) return undefined
    return store.gathered(
      node.inputs.flatMap((id) => store.spansOf([id])?.map((span, at) => store.rowsOf(id, span, at)) ?? id),
    )
  }
  if (node.op === 'slice' && node.attributes.axis === 0 && node.attributes.step === 1) {
    return tiles && store.piecesOf(node.inputs[0], node.attributes)
  }
  if (node.op === 'reshape' && tiles) {
    const rows = tiles.map((tile) => sizeOf(store.nodes[tile].shape) / sizeOf(node.shape.slice(1)))
    if (node.shape.length === 0 || !rows.every(Number.isInteger)) return undefined
    return tiles.map((tile, at) => store.add('reshape', [tile], { shape: node.shape.with(0, rows[at]) }))
  }
  const byRows = rowOperands(
    node,
    node.inputs.map((id) => store.nodes[id]),
  )
  return store
    .spansOf(
      node.inputs.filter((_, at) => byRows[at]),
      node.shape,
    )
    ?.map((span, tile) => {
      const inputs = node.inputs.map((id, at) => (byRows[at] ? store.rowsOf(id, span, tile) : id))
      return store.add(node.op, inputs, node.attributes)
    })
}

function total(parts: NodeId[], store: TileStore, op: 'add' | 'maximum' = 'add'): NodeId {
  return parts.reduce((sum, part) => store.add(op, [sum, part], {}))
}

/** The result of an operation across the rows, from its results on each tile. */
function fold(node: Node, store: TileStore): NodeId | undefined {
  const [operand] = node.inputs
  if (node.op === 'select' && node.attributes.axis === 0 && store.tilesOf(operand)) {
    const { index } = node.attributes
    return store.piecesOf(operand, { start: index, stop: index + 1 })[0]
  }
  if (node.op !== 'gram' && node.op !== 'sum' && node.op !== 'mean' && node.op !== 'max') return undefined
  const parts = store
    .tilesOf(operand)
    ?.map((tile) => store.add(node.op === 'mean' ? 'sum' : node.op, [tile], node.attributes))
  if (!parts) return undefined
  const result = total(parts, store, node.op === 'max' ? 'maximum' : 'add')
  if (node.op !== 'mean') return result
  const value = sizeOf(store.nodes[operand].shape) / sizeOf(node.shape)
  const count = store.add('scalar', [], { value, dtype: node.dtype === 'float64' ? 'float64' : 'float32' })
  return store.add('divide', [result, count], {})
}

/** A @ Y where Y is tall, as a sum over its tiles. */
function foldProduct(node: Node, store: TileStore, isComputed: (id: NodeId) => boolean): NodeId | undefined {
  const [left, right] = node.inputs
  const { op, shape, inputs } = store.nodes[left]
  if (shape.length > 2 || store.nodes[right].shape.length > 2) return undefined
  const isTransposed = op === 'transpose' && isComputed(left)
  const byColumns = shape.length === 2 && !isTransposed
  if (byColumns && (store.spansOf([left], node.shape) || !store.tilesOf(right))) return undefined
  const upright = isTransposed ? inputs[0] : left
  const parts = store.spansOf(byColumns ? [right] : [upright, right])?.map((span, tile) => {
    const { start, stop } = span
    const share = byColumns
      ? store.add('slice', [left], { axis: 1, start, stop, step: 1 })
      : store.rowsOf(upright, span, tile)
    const turned = isTransposed ? store.add('transpose', [share], { axes: [1, 0] }) : share
    return store.add('matmul', [turned, store.rowsOf(right, span, tile)], {})
  })
  return parts && total(parts, store)
}

export function tile(schedule: Schedule, size: TileSize): Schedule {
  const store = new TileStore(schedule.nodes, size)
  const computed = new Set(schedule.order)
  for (const id of schedule.order) {
    const node = (store.current = schedule.nodes[id])
    const product =
      node.op === 'matmul' ? foldProduct(node, store, (input) => computed.has(input)) : undefined
    const tiles = product === undefined ? split(node, store) : undefined
    const folded = tiles ? undefined : (product ?? fold(node, store))
    if (tiles) store.cut(id, tiles)
    else if (folded === undefined) store.keep(id)
    else store.join(id, [folded])
  }
  return narrow({ nodes: store.nodes, order: store.order }, schedule.wanted)
}
