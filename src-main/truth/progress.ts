import type { Progress } from '#shared/api/job'
import type { Mlp } from '#shared/contest/seeds'
import { formatSeconds } from '#shared/format'

/** Adds up the work of several MLPs. One not yet started is taken to be like those that have. */
export class BakeProgress {
  private readonly open = new Map<Mlp, { before: number; done: number; left: number }>()
  private readonly closed = { mlps: 0, done: 0 }
  private readonly startedAt = performance.now()
  private fraction = 0

  constructor(
    private readonly mlps: number,
    private readonly announce?: (progress: Progress) => void,
  ) {}

  report(mlp: Mlp, done: number, left: number): void {
    const before = this.open.get(mlp)?.before ?? done
    this.open.set(mlp, { before, done: done - before, left })
    const open = [...this.open.values()]
    const allDone = open.reduce((total, work) => total + work.done, this.closed.done)
    const started = open.reduce((total, work) => total + work.left, allDone)
    const share = allDone / ((started * this.mlps) / (open.length + this.closed.mlps)) || 0
    this.fraction = Math.max(this.fraction, share)
    const secondsLeft = share > 0 ? ((performance.now() - this.startedAt) / 1000) * (1 / share - 1) : null
    const wait = secondsLeft === null ? '' : `, about ${formatSeconds(Math.ceil(secondsLeft))} left`
    this.announce?.({
      fraction: this.fraction,
      label: `Ground truth, MLP ${this.closed.mlps + 1} of ${this.mlps}${wait}`,
    })
  }

  finish(mlp: Mlp): void {
    const { done, left } = this.open.get(mlp) ?? { done: 0, left: 0 }
    this.closed.mlps++
    this.closed.done += done + left
    this.open.delete(mlp)
  }
}
