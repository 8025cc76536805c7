/** Keeps the shortest time, which is the one least disturbed by other work. */
export class Stopwatch {
  leastSeconds = Infinity

  async time<Result>(work: () => Promise<Result>): Promise<Result> {
    const start = performance.now()
    const result = await work()
    this.leastSeconds = Math.min(this.leastSeconds, (performance.now() - start) / 1000)
    return result
  }
}

/** The best of a few turns, since the first also compiles and allocates. */
export async function secondsOf(work: () => Promise<unknown>): Promise<number> {
  const clock = new Stopwatch()
  for (let turn = 0; turn < 3; turn++) await clock.time(work)
  return clock.leastSeconds
}
