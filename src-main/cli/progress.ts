import type { Progress } from '#shared/api/job'
import { formatSeconds } from '#shared/format'
import { printable } from './output'

const barWidth = 24

/** On standard error: one line that redraws on a terminal, and a line every few seconds in a log. */
export class ProgressBar {
  private readonly startedAt = performance.now()
  private readonly everyMs = process.stderr.isTTY ? 100 : 5_000
  private shownAt = this.startedAt
  private drawn = false

  show({ fraction, label }: Progress): void {
    const now = performance.now()
    if (now - this.shownAt < this.everyMs) return
    this.shownAt = now
    const done = Math.min(1, Math.max(0, fraction ?? 0))
    const percent = fraction === null ? '' : `${Math.floor(done * 100)}% `
    const text = `${percent}${printable(label)} (${formatSeconds((now - this.startedAt) / 1000)})`
    if (!process.stderr.isTTY) return console.error(text)
    const bar = '█'.repeat(Math.round(done * barWidth)).padEnd(barWidth, '░')
    process.stderr.write(`\r${`${bar} ${text}`.slice(0, (process.stderr.columns || 80) - 1)}\x1b[K`)
    this.drawn = true
  }

  clear(): void {
    if (this.drawn) process.stderr.write('\r\x1b[K')
    this.drawn = false
  }
}
