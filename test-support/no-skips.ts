import type { Reporter, TestModule } from 'vitest/node'

/** Fails the run if any test was skipped: CI has every tool, so a skip there hides a fault. */
export const noSkips: Reporter = {
  onTestRunEnd(modules: readonly TestModule[]): void {
    const skipped = modules.flatMap((module) => [...module.children.allTests('skipped')])
    for (const test of skipped) console.error(`Skipped under CI: ${test.module.moduleId} > ${test.fullName}`)
    if (skipped.length > 0) process.exitCode = 1
  },
}
