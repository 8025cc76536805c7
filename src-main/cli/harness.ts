/** For the commands that need the official harness. */
import { createInterface } from 'node:readline/promises'
import type { Command } from 'commander'
import { UserError } from '#shared/errors'
import type { Watcher } from '../runtime/jobs'
import type { Services } from '../runtime/services'

export interface HarnessOptions {
  installHarness?: boolean
}

export function addHarnessOption(command: Command): Command {
  return command.option('--install-harness', 'if no Python has whestbench, make a virtual environment for it')
}

async function agrees(question: string): Promise<boolean> {
  if (!process.stdin.isTTY || !process.stderr.isTTY) return false
  const prompt = createInterface({ input: process.stdin, output: process.stderr })
  const answer = await prompt.question(`${question} [y/N] `).catch(() => '')
  prompt.close()
  return /^y/i.test(answer.trim())
}

/** Offers to install the harness where it is missing. `context` goes before a refusal. */
export async function ensureHarness(
  { home }: Services,
  options: HarnessOptions,
  watcher: Watcher,
  context = '',
): Promise<void> {
  const { findHarness, installHarness, requireHarness, systemPython } =
    await import('../interop/harness/python')
  try {
    if (await findHarness(home)) return
    await systemPython()
    const isWanted =
      options.installHarness || (await agrees(`No Python here has whestbench. Install it under ${home}?`))
    await (isWanted ? installHarness(home, watcher) : requireHarness(home))
  } catch (error) {
    throw error instanceof UserError ? new UserError(context + error.message) : error
  }
}
