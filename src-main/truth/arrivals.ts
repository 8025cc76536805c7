import { setImmediate } from 'node:timers/promises'

/** Collects the results of many promises, for one reader that takes them in batches. */
export class Arrivals<Result> {
  private readonly results: Result[] = []
  private readonly errors: unknown[] = []
  private isDrained = false
  private wake = (): void => {}

  expect(promise: Promise<Result>): void {
    void promise
      .then(
        (result) => this.results.push(result),
        (error) => this.errors.push(error),
      )
      .then(() => this.wake())
  }

  /** All that has come, after waiting for at least one. An error is thrown once what came before it is taken. */
  async take(): Promise<Result[]> {
    while (this.results.length + this.errors.length === 0)
      await new Promise<void>((resolve) => (this.wake = resolve))
    await setImmediate()
    if (this.results.length === 0 || this.isDrained) throw this.errors[0]
    this.isDrained = this.errors.length > 0
    return this.results.splice(0)
  }
}
