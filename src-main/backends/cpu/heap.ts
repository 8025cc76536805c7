/** Deals out addresses while a plan is laid out. The lowest gap that fits is the likeliest to be in the cache. */
export class Heap {
  /** By address. */
  private readonly gaps: { start: number; stop: number }[]
  /** The end of all that was ever taken. */
  top: number

  constructor(start: number, limit: number) {
    this.gaps = [{ start, stop: limit }]
    this.top = start
  }

  take(bytes: number): number | undefined {
    const at = this.gaps.findIndex(({ start, stop }) => stop - start >= bytes)
    if (at < 0) return undefined
    const gap = this.gaps[at]
    const { start } = gap
    gap.start += bytes
    this.top = Math.max(this.top, gap.start)
    if (gap.start === gap.stop) this.gaps.splice(at, 1)
    return start
  }

  give(start: number, bytes: number): void {
    const { gaps } = this
    const next = gaps.findIndex((gap) => gap.start > start)
    const at = next < 0 ? gaps.length : next
    let stop = start + bytes
    if (gaps[at]?.start === stop) stop = gaps.splice(at, 1)[0].stop
    if (gaps[at - 1]?.stop === start) gaps[at - 1].stop = stop
    else gaps.splice(at, 0, { start, stop })
  }
}
