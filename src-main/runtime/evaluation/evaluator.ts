/** Gets values of a program on one MLP, running only what the cache lacks. */
import { hash } from 'node:crypto'
import type { Progress } from '#shared/api/job'
import type { BackendChoice } from '#shared/api/runs'
import type { NodeId } from '#shared/array/program'
import type { Failure } from '#shared/contest/score-types'
import { mlpKey } from '#shared/contest/seeds'
import type { BackendName, Data } from '../../backends/backend'
import { plainBackend } from '../../backends/reference'
import type { Services } from '../services'
import type { TaskOptions, TaskRunner } from '../tasks/index'
import { planOf, type Plan, type Question } from './plan'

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
    return planOf(question, this.services.cache, this.backend).piece.seconds
  }

  /** The wanted values, in order. */
  async answer(question: Question, options: TaskOptions): Promise<Data[] | Failure> {
    const plan = planOf(question, this.services.cache, this.backend)
    const { piece, wanted, known, kept } = plan
    if (wanted.every((id) => known.has(id))) return wanted.map((id) => known.get(id)!)
    if (piece.isSlight) return this.runHere(plan)
    const earlier = [...kept.values()].map((key) => this.running.get(key)).find(Boolean)
    if (earlier) return earlier.then(() => this.answer(question, options))
    const task = this.runOnWorker(question, plan, options).finally(() =>
      kept.forEach((key) => this.running.delete(key)),
    )
    for (const key of kept.values()) this.running.set(key, task)
    return task
  }

  private async runHere({ piece, seed, inputs, ...plan }: Plan): Promise<Data[]> {
    const wanted = plan.wanted.map((id) => piece.placeOf.get(id)!)
    const prepared = await plainBackend(this.backend === 'reference').prepare(piece.program, { wanted })
    const values = await prepared.run({ weights: [], seed, inputs })
    return wanted.map((id) => values.get(id)!)
  }

  private async runOnWorker(
    { design, mlp }: Question,
    plan: Plan,
    options: TaskOptions,
  ): Promise<Data[] | Failure> {
    const { piece, seed, known, inputs, kept } = plan
    const wanted = [...new Set([...plan.wanted, ...kept.keys()])]
    const named = (id: NodeId): string => `${design.hashes.digests[id]}@${piece.placeOf.get(id)}`
    const input = {
      ...{ mlp, seed, inputs },
      key: hash('sha1', `${wanted.map(named)} ${[...known.keys()].map(named)}`),
      program: piece.program,
      wanted: wanted.map((id) => piece.placeOf.get(id)!),
      backend: this.backend,
    }
    const onProgress = ({ fraction, label }: Progress): void =>
      options.onProgress?.({ fraction, label: label || piece.describe(fraction ?? 0) })
    const result = await this.services.runner.run('predict', input, {
      ...options,
      onProgress,
      affinity: mlpKey(mlp),
    })
    if ('error' in result) return { reason: 'error', message: result.error }
    if (kept.size > 0)
      this.services.cache.put([...kept].map(([id, key]) => [key, result.values[wanted.indexOf(id)]]))
    return plan.wanted.map((id) => result.values[wanted.indexOf(id)])
  }
}
