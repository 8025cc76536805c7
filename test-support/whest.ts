// The official harness, for tests and scripts that start it as seldom as they can.
import { execFileSync } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { projectRoot, python } from './tools'

/** Runs a script of this folder, with JSON in and out, and with nothing left in the Hugging Face cache. */
export function runScript<Result>(name: string, input: unknown): Result {
  const cache = mkdtempSync(join(tmpdir(), 'whetstone-hf-'))
  try {
    const printed = execFileSync(python, [join(projectRoot, 'test-support', name)], {
      input: JSON.stringify(input),
      env: { ...process.env, HF_HOME: cache, HF_DATASETS_CACHE: cache, HF_HUB_OFFLINE: '1' },
      maxBuffer: 2 ** 28,
      stdio: 'pipe',
    })
    return JSON.parse(printed.toString()) as Result
  } finally {
    rmSync(cache, { recursive: true, force: true })
  }
}

interface Answer {
  status: number
  stdout: string
}

/** Each command's answer, under the same key. */
export function whestAll<Key extends string>(commands: Record<Key, string[]>): Record<Key, Answer> {
  const entries = Object.entries<string[]>(commands)
  const answers = runScript<Answer[]>(
    'whest_batch.py',
    entries.map(([, args]) => [...args, '--json']),
  )
  return Object.fromEntries(entries.map(([key], index) => [key, answers[index]])) as Record<Key, Answer>
}
