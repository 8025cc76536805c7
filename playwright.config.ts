import { defineConfig } from '@playwright/test'

export default defineConfig({
  testDir: 'e2e',
  outputDir: `test-results/${process.env.WHETSTONE_OUT ?? 'out'}`,
  globalSetup: './e2e/global-setup.ts',
  projects: [
    { name: 'app', testIgnore: 'installs.spec.ts' },
    // These fetch packages from the registry, so they have a command of their own.
    { name: 'installs', testMatch: 'installs.spec.ts', timeout: 400_000 },
  ],
  // Each test starts an app that uses every core.
  workers: 1,
  timeout: 120_000,
  expect: { timeout: 20_000 },
  forbidOnly: Boolean(process.env.CI),
  reporter: process.env.CI ? [['list'], ['./e2e/no-skips.ts']] : 'list',
})
