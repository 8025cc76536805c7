/**
 * What `auto` means. A GPU gets a kind of work only once it has agreed with the CPU on that work, and beaten
 * it, on this machine. Verdicts are kept in the cache, and work that fails on the GPU goes back to the CPU.
 */
import { hash } from 'node:crypto'
import { cpus } from 'node:os'
import { messageOf } from '#shared/errors'
import type { Data } from '../backends/backend'
import type { ValueCache } from './evaluation/cache'
import { numerics } from './numerics'
import type { TaskRunner } from './tasks/index'

export type Side = 'cpu' | 'gpu'

export interface Lap<Result> {
  result: Result
  /** For a unit of the work, with the whole machine at it. */
  seconds: number
}

export interface Race<Result> {
  /** Gets ready, then does a timed sample of the work. */
  lap(side: Side, signal: AbortSignal): Promise<Lap<Result>>
  agrees(gpu: Result, cpu: Result): boolean
}

/** Rounding in float32 moves a deep network's means by about a tenth of this. */
const tolerance = 2e-5

export function agreeToRounding(values: Data, expected: Data): boolean {
  const size = (expected as Float64Array).reduce((most, x) => Math.max(most, Math.abs(x) || 0), 0)
  const isClose = (x: number, at: number): boolean =>
    Object.is(x, values[at]) || (size < Infinity && Math.abs(x - values[at]) <= tolerance * size)
  return values.length === expected.length && expected.every(isClose)
}

const processor = cpus()[0]?.model

export class GpuJudge {
  readonly limits = {
    /** A job that takes the CPU less is not worth a race. */
    leastSeconds: 10,
    /** What a GPU gets to compile its kernels, beyond the CPU's whole lap. */
    graceSeconds: 30,
    /** After this, or ten times what the CPU would take, a GPU's task counts as hung. */
    hungSeconds: 120,
  }
  private adapter: Promise<number | undefined> | undefined
  private readonly verdicts = new Map<string, number | undefined>()
  private hasFailed = false

  constructor(
    private readonly pool: TaskRunner,
    private readonly cache: ValueCache,
    private readonly notify: (message: string) => void,
  ) {}

  /** The GPU's seconds for a unit of this work, if it has the work. Only `decide` checks that it is still there. */
  paceOf(work: string): number | undefined {
    if (this.hasFailed) return undefined
    return (this.verdicts.has(work) ? this.verdicts.get(work) : this.recall(work)?.[0]) || undefined
  }

  /** Races the two, unless there is no `race`, no real GPU, or a verdict on this one already. */
  async decide<Result>(work: string, race: Race<Result> | undefined, signal: AbortSignal): Promise<void> {
    if (this.hasFailed || this.verdicts.get(work) !== undefined) return
    const [pace, racedAdapter] = this.recall(work) ?? []
    if (!pace && !race) return
    const adapter = await (this.adapter ??= this.findAdapter())
    if (adapter === undefined) this.verdicts.set(work, 0)
    else if (adapter === racedAdapter) this.verdicts.set(work, pace)
    else if (!race) this.verdicts.set(work, undefined)
    else this.remember(work, await this.run(race, signal), adapter)
  }

  /** Does a task where `work` belongs. If the GPU fails, the CPU does it, and all that follows. */
  async attempt<Result>(
    work: string,
    task: (side: Side, signal?: AbortSignal) => Promise<Result>,
    signal?: AbortSignal,
  ): Promise<Result> {
    const pace = this.paceOf(work)
    if (!pace) return task('cpu', signal)
    const hung = AbortSignal.timeout(Math.ceil(1000 * Math.max(this.limits.hungSeconds, 10 * pace)))
    try {
      return await task('gpu', AbortSignal.any([hung, ...(signal ? [signal] : [])]))
    } catch (error) {
      signal?.throwIfAborted()
      // First, since a fault of the work itself shows here too, and is then not the GPU's.
      const result = await task('cpu', signal)
      this.fail(hung.aborted ? 'it stopped answering' : messageOf(error))
      // One failure may be a laptop's sleep, so the next long job races again.
      this.remember(work, 0, NaN)
      return result
    }
  }

  /** The GPU's pace if it wins, and otherwise 0. */
  private async run<Result>({ lap, agrees }: Race<Result>, signal: AbortSignal): Promise<number> {
    const startedAt = performance.now()
    const cpu = await lap('cpu', signal)
    const late = AbortSignal.timeout(
      Math.ceil(performance.now() - startedAt + 1000 * this.limits.graceSeconds),
    )
    try {
      const gpu = await lap('gpu', AbortSignal.any([signal, late]))
      if (agrees(gpu.result, cpu.result)) return gpu.seconds < cpu.seconds ? gpu.seconds : 0
      this.notify("The GPU's results differ from the CPU's on this work, so the CPU does it.")
    } catch (error) {
      signal.throwIfAborted()
      if (!late.aborted) this.fail(messageOf(error))
    }
    return 0
  }

  private fail(cause: string): void {
    if (!this.hasFailed) this.notify(`The CPU has taken over from the GPU, which failed: ${cause}`)
    this.hasFailed = true
  }

  /** A number that stands for the adapter's name. The task may take its process down with it. */
  private async findAdapter(): Promise<number | undefined> {
    const adapter = await this.pool.run('findGpu', null, { urgent: true }).catch(() => undefined)
    return adapter && !adapter.isSoftware ? parseInt(hash('sha1', adapter.name).slice(0, 12), 16) : undefined
  }

  private keyOf(work: string): string {
    return ['gpu', work, processor, this.pool.size, numerics().tasks].join(' ')
  }

  private recall(work: string): Float64Array | undefined {
    const bytes = this.cache.get(this.keyOf(work))
    return bytes && new Float64Array(bytes)
  }

  private remember(work: string, pace: number, adapter: number): void {
    this.verdicts.set(work, pace)
    this.cache.put([[this.keyOf(work), Float64Array.of(pace, adapter)]])
  }
}
