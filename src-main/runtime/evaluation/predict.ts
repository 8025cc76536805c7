/** Runs several designs on several MLPs, keeping every core busy and memory flat. */
import { setImmediate } from 'node:timers/promises'
import pMap from 'p-map'
import type { NodeId } from '#shared/array/program'
import type { Failure } from '#shared/contest/score-types'
import type { Mlp } from '#shared/contest/seeds'
import type { Data, Inputs } from '../../backends/backend'
import type { Watcher } from '../jobs'
import { pythonIn, type Reading } from '../python/estimator'
import type { Services } from '../services'
import type { TaskOptions } from '../tasks/index'
import type { Evaluator } from './evaluator'
import type { Question } from './plan'
import { processBytes, spread } from './resources'

export interface Batch {
  evaluator: Evaluator
  designs: readonly Question['design'][]
  mlps: readonly Mlp[]
  /** A design that draws nothing is run once. */
  draws: readonly number[]
  /** The values of a design's inputs on an MLP, by their positions in the batch. Asked for just before the run. */
  inputs?(mlp: number, design: number): Inputs | Promise<Inputs>
  /** A user is waiting, so it goes ahead of any job. */
  urgent?: boolean
  /** Where these MLPs stand in a longer suite. */
  among?: { first: number; total: number }
}

/** One prediction for each draw, or why there is none. */
export type Outcome = Data[] | Failure

/** By draw, one for each of a design's Python estimators. */
export type Readings = Reading[][]

interface Answered {
  answer: Data[] | Failure
  readings: Reading[]
}

export function drawsOf({ repeats, firstDraw }: { repeats: number; firstDraw: number }): number[] {
  return Array.from({ length: repeats }, (_, repeat) => firstDraw + repeat)
}

/** Hands each outcome to `take` as it arrives, by its positions in the batch. */
export function predictAll(
  services: Services,
  { node, ...batch }: Batch & { /** In place of the output. */ node?: NodeId },
  watcher: Watcher,
  take: (outcome: Outcome, mlp: number, design: number, readings: Readings) => void | Promise<void>,
): Promise<void> {
  const wanted = (design: number): NodeId[] => [node ?? batch.designs[design].program.output]
  return evaluateAll(services, { ...batch, wanted }, watcher, (outcome, ...rest) =>
    take(Array.isArray(outcome) ? outcome.flat() : outcome, ...rest),
  )
}

/** As `predictAll`, for any nodes of each design, in one pass: values are by draw, then by node. It waits for `take`. */
export async function evaluateAll(
  { pool, runner }: Services,
  {
    evaluator,
    designs,
    mlps,
    draws,
    wanted,
    inputs,
    urgent,
    among = { first: 0, total: mlps.length },
  }: Batch & { wanted(design: number): readonly NodeId[] },
  watcher: Watcher,
  take: (values: Data[][] | Failure, mlp: number, design: number, readings: Readings) => void | Promise<void>,
): Promise<void> {
  if (designs.length === 0 || mlps.length === 0) return
  const { signal, progress } = watcher
  const isRandom = (place: number): boolean =>
    [designs[place].program.output, ...wanted(place)].some((id) => designs[place].hashes.random[id])
  const hasPython = (place: number): boolean => pythonIn(designs[place].program).length > 0
  const drawsFor = (place: number): readonly number[] =>
    isRandom(place) || hasPython(place) ? draws : draws.slice(0, 1)
  const tasksPerMlp = designs.reduce((count, _, place) => count + drawsFor(place).length, 0)
  const bytes = Math.max(...designs.map(({ program }) => processBytes(program)))
  // Designs may share nearly all their work, so only MLPs and draws are sure to run side by side.
  const onCpu = spread(pool.size, mlps.length * drawsFor(0).length, bytes)
  for (const [place, design] of designs.entries()) {
    // The last MLP and draw are the likeliest to be new.
    const [last, count] = [mlps.length - 1, mlps.length * drawsFor(place).length]
    const question = { design, mlp: mlps[last], nodes: wanted(place), draw: drawsFor(place).at(-1)! }
    await evaluator.choose(question, { count, cpu: onCpu, inputs: () => inputs?.(last, place) }, watcher)
  }
  const usesGpu = designs.some((design) => evaluator.backendOf(design) === 'gpu')
  const { processes, threads } =
    runner !== pool
      ? { processes: 4 * runner.size, threads: 1 }
      : usesGpu
        ? spread(pool.size, 1, bytes)
        : onCpu
  const limit = { concurrency: Math.max(1, processes), signal }
  let done = among.first * tasksPerMlp

  async function predict(index: number, question: Question): Promise<Answered> {
    // Cached answers never wait, and would otherwise keep the engine from hearing Stop or an edit.
    await setImmediate()
    let share = 0
    const advance = (to: number, detail: string): void => {
      done += to - share
      share = to
      const label = `MLP ${among.first + index + 1} of ${among.total}${detail}`
      progress({ fraction: done / (among.total * tasksPerMlp), label })
    }
    const options: TaskOptions = {
      signal,
      threads,
      urgent,
      onProgress: ({ fraction, label }) => advance(fraction ?? 0, `: ${label}`),
    }
    const readings = await evaluator.readings(question, options)
    const answer = await evaluator.answer(question, options)
    advance(1, '')
    return { answer, readings }
  }

  async function evaluate(index: number, place: number): Promise<void> {
    const question = {
      design: designs[place],
      mlp: mlps[index],
      nodes: wanted(place),
      inputs: await inputs?.(index, place),
    }
    const answerAll = (some: readonly number[]): Promise<Answered[]> =>
      pMap(some, (draw) => predict(index, { ...question, draw }), limit)
    // Whether a Python estimator draws is known only once it has run.
    const all = await answerAll(hasPython(place) ? draws.slice(0, 1) : drawsFor(place))
    const others = drawsFor(place).slice(all.length)
    const needsOthers =
      Array.isArray(all[0].answer) && (isRandom(place) || all[0].readings.some(({ random }) => random))
    if (needsOthers) all.push(...(await answerAll(others)))
    else done += others.length
    const answers = all.map(({ answer }) => answer)
    const values = answers.find((answer) => 'reason' in answer) ?? (answers as Data[][])
    await take(
      values,
      index,
      place,
      all.map(({ readings }) => readings),
    )
  }

  await pMap(mlps.keys(), (index) => pMap(designs.keys(), (place) => evaluate(index, place), limit), limit)
}
