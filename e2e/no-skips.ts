import type { FullResult, Reporter, TestCase, TestResult } from '@playwright/test/reporter'

/** Fails the run if any test was skipped: CI has every tool, so a skip there hides a fault. */
export default class NoSkips implements Reporter {
  private readonly skipped: string[] = []

  onTestEnd(test: TestCase, { status }: TestResult): void {
    if (status === 'skipped') this.skipped.push(test.title)
  }

  async onEnd(): Promise<Pick<FullResult, 'status'> | undefined> {
    for (const title of this.skipped) console.error(`Skipped under CI: ${title}`)
    return this.skipped.length > 0 ? { status: 'failed' } : undefined
  }
}
