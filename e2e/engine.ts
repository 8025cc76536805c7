import { expect, type Page } from '@playwright/test'
import type { Input, MethodName, Output } from '#shared/api'
import { hasEnded, type Job, type JobOf } from '#shared/api/jobs'
import type { Run } from '#shared/api/runs'
import type { Desktop } from '#shared/desktop'
import type { Pipeline } from '#shared/pipeline/file'

declare global {
  var desktop: Desktop
  var answers: Map<string, (answer: { r: never; e?: Error }) => void>
}

/** Calls the engine from inside the Electron window, over the page's own transport but past its screens. */
export function callEngine<Name extends MethodName>(
  window: Page,
  method: Name,
  input: Input<Name>,
): Promise<Output<Name>> {
  return window.evaluate(
    ([method, input]) =>
      new Promise((resolve, reject) => {
        // One listener for all calls, since none can be removed.
        if (!globalThis.answers) {
          globalThis.answers = new Map()
          desktop.onEngineMessage((text) => {
            const { i, ...answer } = JSON.parse(text)
            answers.get(i)?.(answer)
          })
        }
        const id = crypto.randomUUID()
        answers.set(id, ({ r, e }) => (e ? reject(new Error(e.message)) : resolve(r)))
        desktop.sendToEngine(JSON.stringify({ t: 'q', i: id, m: 'call', a: [method, input] }))
      }),
    [method, input] as [string, unknown],
  )
}

/** Waits until a job has ended, one way or another. */
export async function jobEnd(window: Page, id: number): Promise<Job> {
  const current = async (): Promise<Job> =>
    (await callEngine(window, 'listJobs', {})).find((job) => job.id === id)!
  await expect.poll(async () => hasEnded(await current()), { timeout: 100_000, intervals: [100] }).toBe(true)
  return current()
}

export async function presetNamed(window: Page, name: string): Promise<Pipeline> {
  const { presets } = await callEngine(window, 'catalogue', {})
  return presets.find(({ pipeline }) => pipeline.name === name)!.pipeline
}

/** Runs and stores a preset, and gives the stored run. */
export async function runPreset(
  window: Page,
  name: string,
  conditions: Omit<Input<'startRun'>, 'pipeline'>,
): Promise<Run> {
  const started = await callEngine(window, 'startRun', {
    ...conditions,
    pipeline: await presetNamed(window, name),
  })
  const { state, error, result } = (await jobEnd(window, started.id)) as JobOf<'run'>
  expect({ state, error }).toEqual({ state: 'done', error: null })
  return callEngine(window, 'getRun', { id: result!.runId! })
}
