/** Gets values of a program on one MLP, running only what the cache lacks. */
import { hash } from 'node:crypto'
import type { Progress } from '#shared/api/job'
import type { BackendChoice } from '#shared/api/runs'
import type { NodeId } from '#shared/array/program'
import type { Failure } from '#shared/contest/score-types'
import { mlpKey } from '#shared/contest/seeds'
import type { BackendName, Data, Inputs } from '../../backends/backend'
import { plainBackend } from '../../backends/reference'
import type { Side } from '../gpu-judge'
import type { Watcher } from '../jobs'
import { pythonIn, type Reading } from '../python/estimator'
import { meansOf, PythonReadings } from '../python/readings'
import type { Services } from '../services'
import type { TaskOptions } from '../tasks/index'
import { packed } from '../tasks/packed'
import { planOf, seedOf, type Plan, type Question } from './plan'
import { raceOf, structureOf } from './race'
import type { Spread } from './resources'

type Design = Question['design']

interface Workload {
  count: number
  /** How the CPU would spread them. */
  cpu: Spread
  /** The question's inputs, which may be costly and are wanted only for a race. */
  inputs(): Inputs | Promise<Inputs> | undefined
}

/** A race takes each side through two MLPs, so a job needs several times as many to gain by it. */
const leastTurnsToRace = 8

/** The question with its Python estimators' means among its inputs. */
export function supplied(question: Question, readings: readonly Reading[]): Question {
  const means = pythonIn(question.design.program).flatMap(({ name }, at) =>
    readings[at]?.means ? [[name, meansOf(readings[at])]] : [],
  )
  return { ...question, inputs: { ...question.inputs, ...Object.fromEntries(means) } }
}

export class Evaluator {
  readonly python: PythonReadings
  /** By cache key, the tasks that are computing it, so that no two do the same work. */
  private readonly running = new Map<string, Promise<unknown>>()
  private readonly choice: BackendChoice

  /** A cluster's machines may differ, so there `auto` means the CPU. */
  constructor(
    private readonly services: Services,
    choice: BackendChoice,
  ) {
    this.choice = choice === 'auto' && services.runner !== services.pool ? 'cpu' : choice
    this.python = new PythonReadings(services)
  }

  backendOf({ program }: Design): BackendName {
    if (this.choice !== 'auto') return this.choice
    return this.services.gpu.paceOf(structureOf(program)) ? 'gpu' : 'cpu'
  }

  /** Settles `auto` for a job of questions like this one. */
  async choose(
    question: Question,
    { count, cpu, inputs }: Workload,
    { signal, progress }: Watcher,
  ): Promise<void> {
    if (this.choice !== 'auto') return
    const { pool, gpu } = this.services
    const turns = count / cpu.processes
    const isLong =
      turns >= leastTurnsToRace &&
      (turns * this.tracedSeconds(question)) / cpu.threads >= gpu.limits.leastSeconds
    const readings = isLong ? await this.readings(question, { signal }) : []
    if (readings.some(({ failure }) => failure)) return
    const given = async (): Promise<Inputs> =>
      supplied({ ...question, inputs: await inputs() }, readings).inputs!
    const race = raceOf(pool, question, given, cpu, progress)
    await gpu.decide(structureOf(question.design.program), isLong ? race : undefined, signal)
  }

  /** Roughly how long the answer would take on one core. */
  secondsFor(question: Question): number {
    const python = this.wouldRunPython(question) ? this.python.secondsFor(question.design.program) : 0
    return python + this.tracedSeconds(question)
  }

  /** That is for the user to ask for, so whatever follows an edit by itself asks this first. */
  wouldRunPython(question: Question): boolean {
    return !this.python.known(question.design.program, question.mlp, seedOf(question))
  }

  /** One for each of the design's Python estimators. */
  readings(question: Question, options: TaskOptions): Promise<Reading[]> {
    return Promise.all(
      pythonIn(question.design.program).map(({ supplier }) =>
        this.python.read(supplier, question.mlp, seedOf(question), options),
      ),
    )
  }

  /** The wanted values, in order. */
  async answer(asked: Question, options: TaskOptions): Promise<Data[] | Failure> {
    const readings = await this.readings(asked, options)
    const failure = readings.find((reading) => reading.failure)?.failure
    if (failure) return failure
    const question = supplied(asked, readings)
    if (this.choice !== 'auto') return this.answerOn(this.choice, question, options)
    const task = async (side: Side, signal?: AbortSignal): Promise<Data[] | Failure> => {
      const answer = await this.answerOn(side, question, { ...options, signal })
      // A GPU may treat NaN and infinity as it likes, so only the CPU fails an MLP.
      const isSound =
        side === 'cpu' || (Array.isArray(answer) && answer.every((data) => data.every(Number.isFinite)))
      return isSound ? answer : this.answerOn('cpu', question, options)
    }
    return this.services.gpu.attempt(structureOf(question.design.program), task, options.signal)
  }

  private tracedSeconds(question: Question): number {
    const readings = this.python.known(question.design.program, question.mlp, seedOf(question)) ?? []
    return planOf(supplied(question, readings), this.services.cache, this.backendOf(question.design)).piece
      .seconds
  }

  private async answerOn(
    backend: BackendName,
    question: Question,
    options: TaskOptions,
  ): Promise<Data[] | Failure> {
    const plan = planOf(question, this.services.cache, backend)
    const { piece, wanted, known, kept } = plan
    if (wanted.every((id) => known.has(id))) return wanted.map((id) => known.get(id)!)
    if (piece.isSlight) return this.runHere(plan)
    const earlier = [...kept.values()].map((key) => this.running.get(key)).find(Boolean)
    if (earlier) return earlier.then(() => this.answerOn(backend, question, options))
    const task = this.runOnWorker(question, plan, options).finally(() =>
      kept.forEach((key) => this.running.delete(key)),
    )
    for (const key of kept.values()) this.running.set(key, task)
    return task
  }

  private async runHere({ piece, seed, inputs, backend, ...plan }: Plan): Promise<Data[]> {
    const wanted = plan.wanted.map((id) => piece.placeOf.get(id)!)
    const prepared = await plainBackend(backend === 'reference').prepare(piece.program, { wanted })
    const values = await prepared.run({ weights: [], seed, inputs })
    return wanted.map((id) => values.get(id)!)
  }

  private async runOnWorker(
    { design, mlp }: Question,
    plan: Plan,
    options: TaskOptions,
  ): Promise<Data[] | Failure> {
    const { piece, seed, known, inputs, kept, backend } = plan
    const wanted = [...new Set([...plan.wanted, ...kept.keys()])]
    const named = (id: NodeId): string => `${design.hashes.digests[id]}@${piece.placeOf.get(id)}`
    const input = {
      ...{ mlp, seed, inputs, backend },
      key: hash('sha1', `${wanted.map(named)} ${[...known.keys()].map(named)}`),
      program: this.services.runner === this.services.pool ? packed(piece.program) : piece.program,
      wanted: wanted.map((id) => piece.placeOf.get(id)!),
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
