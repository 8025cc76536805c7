/** Runs a lesson on MLPs, on this machine's workers or on a cluster's. */
import { hash } from 'node:crypto'
import { existsSync } from 'node:fs'
import pMap from 'p-map'
import type { Failure } from '#shared/contest/score-types'
import type { Mlp } from '#shared/contest/seeds'
import type { Data, Inputs } from '../../backends/backend'
import { allFinite } from '../../files/arrays'
import { hashNodes } from '../../runtime/evaluation/hashes'
import { seedOf } from '../../runtime/evaluation/plan'
import { evaluateAll } from '../../runtime/evaluation/predict'
import { processBytes, spread, type Spread } from '../../runtime/evaluation/resources'
import type { Watcher } from '../../runtime/jobs'
import type { Services } from '../../runtime/services'
import { packed } from '../../runtime/tasks/packed'
import type { Bench } from '../runs'
import { TRUTH, type Lesson } from './lesson'
import { Shelf, shelve } from './shelf'

export interface Example {
  mlp: Mlp
  /** Its place in the suite. */
  place: number
  truth: Float32Array
  /** Draw 0 unless it is given. */
  draw?: number
}

export type Results = Record<string, Data>

export const isFailure = (outcome: Results | Failure): outcome is Failure =>
  typeof outcome.reason === 'string'

export class Tutor {
  readonly key: string
  /** How many MLPs it works on at once. */
  readonly lanes: number
  /** How many MLPs' frozen values the disk has room for. */
  readonly capacity: number = Infinity
  private readonly threads: number
  private readonly shelf: Shelf
  private readonly withWeightsKept: number = 0

  constructor(
    private readonly services: Services,
    private readonly bench: Bench,
    readonly lesson: Lesson,
    private readonly signal: AbortSignal,
  ) {
    const { program, frozen } = lesson
    const { digests } = hashNodes(program)
    this.key = hash(
      'sha1',
      Object.entries(program.results)
        .map(([name, id]) => `${name} ${digests[id]} ${id}`)
        .join(),
    )
    this.shelf = new Shelf(services.home)
    const { pool, runner } = services
    const share: Spread =
      frozen || runner === pool
        ? spread(pool.size, pool.size, processBytes(program))
        : { processes: runner.size, threads: 1 }
    ;[this.lanes, this.threads] = [share.processes, share.threads]
    if (!frozen) return
    const room = this.shelf.makeRoom([frozen.key, this.weightsFolder])
    this.capacity = Math.floor(room / 2 / frozen.bytes)
    this.withWeightsKept = Math.floor(room / 2 / (4 * program.width ** 2 * program.depth))
  }

  /** How many tasks to have under way, so that no lane waits. */
  get concurrency(): number {
    return this.threads > 1 ? this.lanes : 2 * this.lanes
  }

  /** Computes the frozen values that the disk lacks. Those of an MLP on which the pipeline fails stay missing. */
  async prepare(mlps: readonly Mlp[], { progress }: Pick<Watcher, 'progress'>): Promise<void> {
    const missing = mlps.filter((mlp) => this.lesson.frozen && !existsSync(this.frozenPath(mlp)))
    await this.freeze(missing, progress)
  }

  /** The named results on each example, in order. One that is not finite is a failure. */
  run(
    examples: readonly Example[],
    values: Inputs,
    names: readonly string[],
  ): Promise<(Results | Failure)[]> {
    return pMap(examples, (example) => this.runOne(example, values, names), {
      concurrency: this.concurrency,
      signal: this.signal,
    })
  }

  /** The weights are drawn again quickly, so they are not kept for another training. */
  close(): void {
    this.shelf.remove(this.weightsFolder)
  }

  private get weightsFolder(): string {
    return `weights-${this.key}`
  }

  private frozenPath(mlp: Mlp): string {
    return this.shelf.pathOf(this.lesson.frozen!.key, mlp)
  }

  private async freeze(
    mlps: readonly Mlp[],
    progress: Watcher['progress'] = () => {},
  ): Promise<Failure | undefined> {
    if (mlps.length === 0) return undefined
    const { design, nodes } = this.lesson.frozen!
    const batch = {
      evaluator: this.bench.evaluator,
      designs: [design],
      mlps,
      draws: [0],
      wanted: () => nodes,
    }
    let failure: Failure | undefined
    await evaluateAll(this.services, batch, { signal: this.signal, progress }, (values, index) => {
      if (Array.isArray(values)) shelve(this.frozenPath(mlps[index]), values[0])
      else failure = values
    })
    return failure
  }

  private async runOne(
    { mlp, place, truth, draw = 0 }: Example,
    values: Inputs,
    names: readonly string[],
  ): Promise<Results | Failure> {
    const { program, frozen } = this.lesson
    const { backend } = this.bench.conditions
    const weights = place < this.withWeightsKept ? this.shelf.pathOf(this.weightsFolder, mlp) : undefined
    const task = {
      ...{ mlp, lesson: this.key, key: hash('sha1', `${this.key} ${names}`) },
      wanted: names.map((name) => program.results[name]),
      inputs: { ...values, [TRUTH]: truth },
      seed: seedOf({ design: { program }, mlp, draw }),
      backend: backend === 'auto' ? 'cpu' : backend,
      ...(frozen && { files: { frozen: this.frozenPath(mlp), weights } }),
    }
    const options = { signal: this.signal, threads: this.threads }
    let answer = await this.services.runner.run('learn', task, options)
    while ('lacks' in answer) {
      const failure = answer.lacks === 'frozen' && (await this.freeze([mlp]))
      if (failure) return failure
      answer = await this.services.runner.run('learn', { ...task, program: packed(program) }, options)
    }
    if ('error' in answer) return { reason: 'error', message: answer.error }
    const { values: results } = answer
    if (!results.every((data) => allFinite(data as Float32Array)))
      return { reason: 'error', message: 'its result is not finite' }
    return Object.fromEntries(names.map((name, at) => [name, results[at]]))
  }
}
