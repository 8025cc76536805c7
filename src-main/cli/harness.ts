/** For the commands that need the official harness. */
import { createInterface } from 'node:readline/promises'
import type { Command } from 'commander'
import type { Session } from './session'

export interface HarnessOptions {
  installHarness?: boolean
}

export function addHarnessOption(command: Command): Command {
  return command.option('--install-harness', 'if no Python has whestbench, make a virtual environment for it')
}

async function agrees(question: string): Promise<boolean> {
  const prompt = createInterface({ input: process.stdin, output: process.stderr })
  const answer = await prompt.question(`${question} [y/N] `).catch(() => '')
  prompt.close()
  return /^y/i.test(answer.trim())
}

/** If it stays missing, the job that needs it says what to do. */
export async function agreesToInstall(
  { installHarness }: HarnessOptions,
  isHere: () => Promise<unknown>,
  lack: string,
): Promise<boolean> {
  const canAsk = process.stdin.isTTY && process.stderr.isTTY
  if (!(installHarness || canAsk) || (await isHere())) return false
  return installHarness || agrees(`${lack} Install in Whetstone's own folder?`)
}

export async function offerHarness({ call, finish }: Session, options: HarnessOptions): Promise<void> {
  if (await agreesToInstall(options, () => call('findHarness', {}), 'No Python here has whestbench.'))
    await finish(call('startHarnessInstall', {}))
}
