/** What the cache already knows of a question, and what is left to run. */
import { hash } from 'node:crypto'
import { LRUCache } from 'lru-cache'
import { ancestry } from '#shared/array/passes'
import { sizeOf, type NodeId, type Program } from '#shared/array/program'
import { mlpKey, type Mlp } from '#shared/contest/seeds'
import { generateState, seedSequence } from '#shared/random/seed-sequence'
import type { BackendName, Data, Inputs } from '../../backends/backend'
import { numerics } from '../numerics'
import type { Design } from '../design'
import { pythonIn } from '../python/estimator'
import type { ValueCache } from './cache'
import { bordersOf, cachedInput, cutPiece, type Piece } from './piece'

export interface Question {
  design: Pick<Design, 'program' | 'hashes'>
  mlp: Mlp
  /** Draw 0 uses the MLP's own seed, as the official harness does. */
  draw: number
  /** The wanted values, all from one pass. The output by default. */
  nodes?: readonly NodeId[]
  inputs?: Inputs
}

export interface Plan {
  piece: Piece
  backend: BackendName
  seed: string
  wanted: readonly NodeId[]
  known: Map<NodeId, Data>
  /** Of the piece: the known values, and those of the question's inputs that it still reads. */
  inputs: Inputs
  /** The values to keep, with their keys. */
  kept: Map<NodeId, string>
}

/** Anything quicker is not worth the room that it would take from costly values. A small estimate takes little. */
function worthKeepingSeconds({ width, depth }: Program): number {
  return 0.002 * Math.min(1, (width * depth) / 8192)
}

const layouts = new WeakMap<Program, { borders: Set<NodeId>; pieces: LRUCache<string, Piece> }>()

/** A Python estimator may count on the harness's 32 bits, and in an export it shares its seed with our blocks. */
export function seedOf({
  design,
  mlp: { seed },
  draw,
}: Pick<Question, 'mlp' | 'draw'> & { design: { program: Program } }): string {
  if (draw === 0) return seed
  const [low, high] = generateState(seedSequence(seed, [draw]), 2)
  if (pythonIn(design.program).length > 0) return String(low)
  return String((BigInt(high >>> 1) << 32n) | BigInt(low))
}

export function planOf(question: Question, cache: ValueCache, backend: BackendName): Plan {
  const { program, hashes } = question.design
  const { mlp, nodes: wanted = [program.output], inputs = {} } = question
  if (!layouts.has(program))
    layouts.set(program, { borders: bordersOf(program), pieces: new LRUCache({ max: 4 }) })
  const { borders, pieces } = layouts.get(program)!
  const seed = seedOf(question)
  const known = new Map<NodeId, Data>()
  const missing = new Map<NodeId, string>()
  const inputDigests: string[] = []
  const inputsOf = (id: NodeId): string[] =>
    hashes.inputNames.flatMap((name, bit) =>
      (hashes.inputMasks[id] >> BigInt(bit)) & 1n
        ? (inputDigests[bit] ??= hash('sha1', inputs[name] ?? ''))
        : [],
    )
  const needed = ancestry(program.nodes, wanted, (id) => {
    if (!borders.has(id)) return false
    const value = hash('sha1', [hashes.digests[id], ...inputsOf(id)].join(), 'base64url')
    const key = [value, mlpKey(mlp), hashes.random[id] && seed, backend, numerics().values].join(' ')
    const bytes = cache.get(key)
    const isDouble = bytes?.byteLength === 8 * sizeOf(program.nodes[id].shape)
    if (bytes) known.set(id, isDouble ? new Float64Array(bytes) : new Float32Array(bytes))
    else missing.set(id, key)
    return known.has(id)
  })
  const cut = `${wanted} ${[...known.keys()]}`
  const piece = pieces.get(cut) ?? cutPiece(program, needed, (id) => known.has(id))
  pieces.set(cut, piece)
  const supplied = Object.fromEntries([
    ...Object.entries(inputs).filter(([name]) => piece.inputNames.has(name)),
    ...[...known].map(([id, data]) => [cachedInput(piece.placeOf.get(id)!), data]),
  ])
  const kept = piece.seconds >= worthKeepingSeconds(program) ? missing : new Map()
  return { piece, backend, seed, wanted, known, inputs: supplied, kept }
}
