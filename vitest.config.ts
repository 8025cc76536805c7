import { join } from 'node:path'
import { defineConfig } from 'vitest/config'
import { noSkips } from './test-support/no-skips.ts'
import { projectRoot, toolEnvironment } from './test-support/tools.ts'

export default defineConfig({
  test: {
    include: ['{src-*,scripts}/**/*.test.ts'],
    // A test that forgets to choose its own home still never touches the user's store.
    env: { ...toolEnvironment(), WHETSTONE_HOME: join(projectRoot, '.cache', 'test-home') },
    setupFiles: ['src-main/files/shipped-arrays.ts'],
    // The default leaves a core idle, which on a small machine is half of it.
    maxWorkers: '100%',
    testTimeout: 120_000,
    hookTimeout: 120_000,
    reporters: process.env.CI ? ['default', noSkips] : ['default'],
  },
})
