/** Gets the value of one node on one MLP, running only what the cache lacks. */
import { hash } from 'node:crypto'
import { LRUCache } from 'lru-cache'
import type { Progress } from '#shared/api/jobs'
import type { BackendChoice } from '#shared/api/runs'
import { ancestry } from '#shared/array/passes'
import { sizeOf, type NodeId, type Program } from '#shared/array/program'
import type { Failure } from '#shared/contest/score-types'
import { mlpKey, type Mlp } from '#shared/contest/seeds'
import { generateState, seedSequence } from '#shared/random/seed-sequence'
import manifest from '../../../package.json'
import type { BackendName, Data } from '../../backends/backend'
import type { Design } from '../design'
import type { Services } from '../services'
import type { TaskOptions, TaskRunner } from '../tasks/index'
import { bordersOf, cutPiece, type Piece } from './piece'

export interface Question {
  design: Design
  mlp: Mlp
  /** Draw 0 uses the MLP's own seed, as the official harness does. */
  draw: number
  node: NodeId
}

interface Plan {
  piece: Piece
  known: Map<NodeId, Data>
  /** The values to keep, with their keys. */
  kept: Map<NodeId, string>
}

/** Anything quicker is not worth the room that it would take from costly values. */
const worthKeepingSeconds = 0.002

function drawSeed({ seed }: Mlp, draw: number): string {
  if (draw === 0) return seed
  const [low, high] = generateState(seedSequence(seed, [draw]), 2)
  return String((BigInt(high >>> 1) << 32n) | BigInt(low))
}

const layouts = new WeakMap<Program, { borders: Set<NodeId>; pieces: LRUCache<string, Piece> }>()
const probedBackends = new WeakMap<TaskRunner, Map<BackendChoice, BackendName>>()

export class Evaluator {
  /** By cache key, the tasks that are computing it, so that no two do the same work. */
  private readonly running = new Map<string, Promise<unknown>>()

  private constructor(
    private readonly services: Services,
    readonly backend: BackendName,
  ) {}

  /** A cluster's machines may differ, so there `auto` means the CPU. */
  static async open(services: Services, choice: BackendChoice, signal?: AbortSignal): Promise<Evaluator> {
    const { pool, runner } = services
    if (runner !== pool || choice === 'cpu' || choice === 'reference')
      return new Evaluator(services, choice === 'auto' ? 'cpu' : choice)
    const probed = probedBackends.get(pool) ?? new Map<BackendChoice, BackendName>()
    probedBackends.set(pool, probed)
    if (!probed.has(choice))
      probed.set(choice, await pool.run('chooseBackend', choice, { urgent: true, signal }))
    return new Evaluator(services, probed.get(choice)!)
  }

  /** Roughly how long the answer would take on one core. */
  secondsFor(question: Question): number {
    return this.plan(question).piece.seconds
  }

  async answer(question: Question, options: TaskOptions): Promise<Data | Failure> {
    const { design, mlp, draw, node } = question
    const { piece, known, kept } = this.plan(question)
    if (known.has(node)) return known.get(node)!
    const earlier = [...kept.values()].map((key) => this.running.get(key)).find(Boolean)
    if (earlier) return earlier.then(() => this.answer(question, options))

    const wanted = [...new Set([node, ...kept.keys()])]
    const digestsOf = (ids: Iterable<NodeId>): string[] => [...ids].map((id) => design.hashes.digests[id])
    const place = (id: NodeId): NodeId => piece.placeOf.get(id)!
    const input = {
      key: hash(
        'sha1',
        `${digestsOf(wanted)} ${digestsOf(known.keys())} ${wanted.map(place)} ${[...known.keys()].map(place)}`,
      ),
      program: piece.program,
      wanted: wanted.map(place),
      known: [...known].map(([id, data]): [NodeId, Data] => [place(id), data]),
      seed: drawSeed(mlp, draw),
      backend: this.backend,
      mlp,
    }
    const onProgress = ({ fraction }: Progress): void =>
      options.onProgress?.({ fraction, label: piece.describe(fraction ?? 0) })
    const task = this.services.runner
      .run('predict', input, { ...options, onProgress, affinity: mlpKey(mlp) })
      .then((result) => {
        if ('error' in result) return { reason: 'error', message: result.error } as const
        if (kept.size > 0)
          this.services.cache.put([...kept].map(([id, key]) => [key, result.values[wanted.indexOf(id)]]))
        return result.values[0]
      })
      .finally(() => kept.forEach((key) => this.running.delete(key)))
    for (const key of kept.values()) this.running.set(key, task)
    return task
  }

  private plan({ design: { program, hashes }, mlp, draw, node }: Question): Plan {
    if (!layouts.has(program))
      layouts.set(program, { borders: bordersOf(program), pieces: new LRUCache({ max: 4 }) })
    const { borders, pieces } = layouts.get(program)!
    const known = new Map<NodeId, Data>()
    const missing = new Map<NodeId, string>()
    const needed = ancestry(program.nodes, [node], (id) => {
      if (!borders.has(id)) return false
      const seed = hashes.random[id] ? drawSeed(mlp, draw) : ''
      const key = `${hashes.digests[id]} ${mlpKey(mlp)} ${seed} ${this.backend} ${manifest.version}`
      const bytes = this.services.cache.get(key)
      if (!bytes) missing.set(id, key)
      else
        known.set(
          id,
          bytes.byteLength === 8 * sizeOf(program.nodes[id].shape)
            ? new Float64Array(bytes)
            : new Float32Array(bytes),
        )
      return known.has(id)
    })
    const cut = `${node} ${[...known.keys()]}`
    if (!pieces.has(cut))
      pieces.set(
        cut,
        cutPiece(program, needed, (id) => known.has(id)),
      )
    const piece = pieces.get(cut)!
    return { piece, known, kept: piece.seconds >= worthKeepingSeconds ? missing : new Map() }
  }
}
