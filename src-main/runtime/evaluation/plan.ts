/** What the cache already knows of a question, and what is left to run. */
import { LRUCache } from 'lru-cache'
import { ancestry } from '#shared/array/passes'
import { sizeOf, type NodeId, type Program } from '#shared/array/program'
import { mlpKey, type Mlp } from '#shared/contest/seeds'
import { generateState, seedSequence } from '#shared/random/seed-sequence'
import type { BackendName, Data } from '../../backends/backend'
import { numerics } from '../numerics'
import type { Design } from '../design'
import type { ValueCache } from './cache'
import { bordersOf, cutPiece, type Piece } from './piece'

export interface Question {
  design: Design
  mlp: Mlp
  /** Draw 0 uses the MLP's own seed, as the official harness does. */
  draw: number
  node: NodeId
}

export interface Plan {
  piece: Piece
  seed: string
  known: Map<NodeId, Data>
  /** The values to keep, with their keys. */
  kept: Map<NodeId, string>
}

/** Anything quicker is not worth the room that it would take from costly values. A small estimate takes little. */
function worthKeepingSeconds({ width, depth }: Program): number {
  return 0.002 * Math.min(1, (width * depth) / 8192)
}

const layouts = new WeakMap<Program, { borders: Set<NodeId>; pieces: LRUCache<string, Piece> }>()

function drawSeed({ seed }: Mlp, draw: number): string {
  if (draw === 0) return seed
  const [low, high] = generateState(seedSequence(seed, [draw]), 2)
  return String((BigInt(high >>> 1) << 32n) | BigInt(low))
}

export function planOf(
  { design: { program, hashes }, mlp, draw, node }: Question,
  cache: ValueCache,
  backend: BackendName,
): Plan {
  if (!layouts.has(program))
    layouts.set(program, { borders: bordersOf(program), pieces: new LRUCache({ max: 4 }) })
  const { borders, pieces } = layouts.get(program)!
  const seed = drawSeed(mlp, draw)
  const known = new Map<NodeId, Data>()
  const missing = new Map<NodeId, string>()
  const needed = ancestry(program.nodes, [node], (id) => {
    if (!borders.has(id)) return false
    const key = [hashes.digests[id], mlpKey(mlp), hashes.random[id] && seed, backend, numerics()].join(' ')
    const bytes = cache.get(key)
    const isDouble = bytes?.byteLength === 8 * sizeOf(program.nodes[id].shape)
    if (bytes) known.set(id, isDouble ? new Float64Array(bytes) : new Float32Array(bytes))
    else missing.set(id, key)
    return known.has(id)
  })
  const cut = `${node} ${[...known.keys()]}`
  const piece = pieces.get(cut) ?? cutPiece(program, needed, (id) => known.has(id))
  pieces.set(cut, piece)
  return { piece, seed, known, kept: piece.seconds >= worthKeepingSeconds(program) ? missing : new Map() }
}
