/** Runs several designs on several MLPs, keeping every core busy and memory flat. */
import { setImmediate } from 'node:timers/promises'
import pMap from 'p-map'
import type { NodeId } from '#shared/array/program'
import type { Failure } from '#shared/contest/score-types'
import type { Mlp } from '#shared/contest/seeds'
import type { Data } from '../../backends/backend'
import type { Design } from '../design'
import type { Watcher } from '../jobs'
import type { Services } from '../services'
import type { Evaluator } from './evaluator'
import { processBytes, spread } from './resources'

export interface Batch {
  evaluator: Evaluator
  designs: readonly Design[]
  mlps: readonly Mlp[]
  /** A design that draws nothing is run once. */
  draws: readonly number[]
  /** In place of the output. */
  node?: NodeId
  /** A user is waiting, so it goes ahead of any job. */
  urgent?: boolean
  /** Where these MLPs stand in a longer suite. */
  among?: { first: number; total: number }
}

/** One prediction for each draw, or why there is none. */
export type Outcome = Data[] | Failure

export function drawsOf({ repeats, firstDraw }: { repeats: number; firstDraw: number }): number[] {
  return Array.from({ length: repeats }, (_, repeat) => firstDraw + repeat)
}

/** Hands each outcome to `take` as it arrives, by its positions in the batch. */
export async function predictAll(
  { pool, runner }: Services,
  { evaluator, designs, mlps, draws, node, urgent, among = { first: 0, total: mlps.length } }: Batch,
  { signal, progress }: Watcher,
  take: (outcome: Outcome, mlp: number, design: number) => void,
): Promise<void> {
  if (designs.length === 0) return
  const drawsFor = (design: Design): readonly number[] => (design.random ? draws : draws.slice(0, 1))
  const tasksPerMlp = designs.reduce((count, design) => count + drawsFor(design).length, 0)
  const bytes = Math.max(...designs.map(({ program }) => processBytes(program)))
  // Designs may share nearly all their work, so only MLPs and draws are sure to run side by side.
  const tasks = evaluator.backend === 'gpu' ? 1 : mlps.length * drawsFor(designs[0]).length
  const { processes, threads } =
    runner === pool ? spread(pool.size, tasks, bytes) : { processes: 4 * runner.size, threads: 1 }
  const limit = { concurrency: Math.max(1, processes), signal }
  let done = among.first * tasksPerMlp

  async function predict(index: number, design: Design, draw: number): Promise<Data | Failure> {
    // Cached answers never wait, and would otherwise keep the engine from hearing Stop or an edit.
    await setImmediate()
    let share = 0
    const advance = (to: number, detail: string): void => {
      done += to - share
      share = to
      const label = `MLP ${among.first + index + 1} of ${among.total}${detail}`
      progress({ fraction: done / (among.total * tasksPerMlp), label })
    }
    const answer = await evaluator.answer(
      { design, mlp: mlps[index], draw, node: node ?? design.program.output },
      { signal, threads, urgent, onProgress: ({ fraction, label }) => advance(fraction ?? 0, `: ${label}`) },
    )
    advance(1, '')
    return answer
  }

  async function outcomeOf(index: number, design: Design): Promise<Outcome> {
    const answers = await pMap(drawsFor(design), (draw) => predict(index, design, draw), limit)
    return answers.find((answer) => 'reason' in answer) ?? (answers as Data[])
  }

  await pMap(
    mlps.keys(),
    (index) =>
      pMap(designs, async (design, place) => take(await outcomeOf(index, design), index, place), limit),
    limit,
  )
}
