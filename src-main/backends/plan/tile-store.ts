/** The bookkeeping under `tile`: new nodes, the tiles that each array is cut into, and when each is computed. */
import { sizeOf, type Attributes, type Node, type NodeId, type Op, type Shape } from '#shared/array/program'
import { derive } from './schedule'

export interface TileSize {
  elements: number
  /** A tile's matrices have at least this many rows in all, so that products stay efficient and tiles few. */
  rows: number
  /** Where set, a stack of fewer elements is left whole. */
  stacks?: number
}

export interface Span {
  start: number
  stop: number
}

interface Tile extends Span {
  id: NodeId
}

/** Nodes are computed by stage, then by tile. A result that joins tiles opens a new stage. */
interface Turn {
  stage: number
  tile: number
}

export class TileStore {
  readonly nodes: Node[]
  /** The node that is being rewritten. */
  current!: Node
  /** Once a tile has waited for a join, all later work waits too. Running ahead would pile up its results. */
  private stage = 0
  private readonly turns = new Map<NodeId, Turn>()
  private readonly rows = new Map<string, NodeId>()
  private readonly tiles = new Map<NodeId, Tile[]>()

  constructor(
    source: readonly Node[],
    private readonly size: TileSize,
  ) {
    this.nodes = [...source]
  }

  get order(): NodeId[] {
    const turns = [...this.turns].sort(([, a], [, b]) => a.stage - b.stage || a.tile - b.tile)
    return turns.map(([id]) => id)
  }

  add<O extends Op>(op: O, inputs: readonly NodeId[], attributes: Attributes[O], tile = -1): NodeId {
    const id = this.nodes.push(derive(this.nodes, this.current, op, inputs, attributes)) - 1
    this.keep(id, tile)
    return id
  }

  keep(id: NodeId, tile = -1): Turn {
    const turn = { stage: this.stage, tile }
    for (const input of this.nodes[id].inputs) {
      const earlier = this.turns.get(input)
      turn.stage = Math.max(turn.stage, earlier?.stage ?? 0)
      turn.tile = Math.max(turn.tile, earlier?.tile ?? -1)
    }
    this.turns.set(id, turn)
    return turn
  }

  /** Makes node `id` the join of these pieces. If nothing reads the whole, it is dropped later. */
  join(id: NodeId, pieces: readonly NodeId[]): void {
    const { shape, setup } = this.current
    const joined =
      pieces.length > 1
        ? derive(this.nodes, this.current, 'concatenate', pieces, { axis: 0 })
        : derive(this.nodes, this.current, 'reshape', pieces, { shape })
    joined.setup = setup
    this.nodes[id] = joined
    this.turns.set(id, { stage: this.keep(id).stage + 1, tile: -1 })
  }

  cut(id: NodeId, pieces: readonly NodeId[]): void {
    for (const piece of pieces) this.stage = Math.max(this.stage, this.turns.get(piece)?.stage ?? 0)
    let stop = 0
    this.tiles.set(
      id,
      pieces.map((piece) => ({ id: piece, start: stop, stop: (stop += this.nodes[piece].shape[0]) })),
    )
    this.join(id, pieces)
  }

  tilesOf(id: NodeId): NodeId[] | undefined {
    return this.tiles.get(id)?.map((tile) => tile.id)
  }

  isTall(shape: Shape): boolean {
    if (shape.length > 2 && sizeOf(shape) < (this.size.stacks ?? 0)) return false
    return shape.length > 1 && shape[0] >= 2 * this.rowsPerTile(shape)
  }

  /** How to cut arrays that share their rows: as one of them already is, or afresh if one is tall. */
  spansOf(arrays: readonly NodeId[], result: Shape = []): readonly Span[] | undefined {
    const tiles = arrays.map((id) => this.tiles.get(id)).find(Boolean)
    if (tiles || arrays.length === 0) return tiles
    const tall = [result, ...arrays.map((id) => this.nodes[id].shape)].find((shape) => this.isTall(shape))
    if (!tall) return undefined
    const count = Math.ceil(tall[0] / this.rowsPerTile(tall))
    const rows = this.rowsPerTile(tall)
    return Array.from({ length: count }, (_, at) => ({
      start: at * rows,
      stop: Math.min(tall[0], (at + 1) * rows),
    }))
  }

  /** Some rows of any array, for the tile at `index`. */
  rowsOf(id: NodeId, { start, stop }: Span, index: number): NodeId {
    const tiles = this.tiles.get(id)
    if (tiles?.[index]?.start === start && tiles[index].stop === stop) return tiles[index].id
    const key = `${id} ${start} ${stop}`
    if (!this.rows.has(key))
      this.rows.set(
        key,
        tiles
          ? this.joined(this.piecesOf(id, { start, stop }))
          : this.add('slice', [id], { axis: 0, start, stop, step: 1 }, index),
      )
    return this.rows.get(key)!
  }

  /** Tiles from these pieces. Small ones join their neighbours, since a product pays for each. */
  gathered(pieces: readonly NodeId[]): NodeId[] {
    const groups: { pieces: NodeId[]; rows: number }[] = []
    for (const piece of pieces) {
      const { shape } = this.nodes[piece]
      const [last, small] = [groups.at(-1), this.size.elements / 4 / sizeOf(shape.slice(1))]
      if (last && Math.min(last.rows, shape[0]) <= small && last.rows + shape[0] <= this.rowsPerTile(shape)) {
        last.pieces.push(piece)
        last.rows += shape[0]
      } else groups.push({ pieces: [piece], rows: shape[0] })
    }
    return groups.map((group) => this.joined(group.pieces))
  }

  /** Some rows of an array that is already cut. */
  piecesOf(id: NodeId, span: Span): NodeId[] {
    const overlapping = this.tiles
      .get(id)!
      .filter(({ start, stop }) => start < span.stop && stop > span.start)
    return overlapping.map((tile) => {
      const start = Math.max(span.start, tile.start) - tile.start
      const stop = Math.min(span.stop, tile.stop) - tile.start
      const isWhole = stop - start === tile.stop - tile.start
      return isWhole ? tile.id : this.add('slice', [tile.id], { axis: 0, start, stop, step: 1 })
    })
  }

  private joined(pieces: readonly NodeId[]): NodeId {
    return pieces.length === 1 ? pieces[0] : this.add('concatenate', pieces, { axis: 0 })
  }

  private rowsPerTile(shape: Shape): number {
    const rows = Math.floor(this.size.elements / sizeOf(shape.slice(1)))
    return Math.max(rows, Math.ceil(this.size.rows / sizeOf(shape.slice(1, -1))))
  }
}
