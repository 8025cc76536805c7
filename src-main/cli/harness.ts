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

/** Offers to install the harness where it is missing. If it stays so, the job that needs it says what to do. */
export async function offerHarness(
  { call, finish }: Session,
  { installHarness }: HarnessOptions,
): Promise<void> {
  const canAsk = process.stdin.isTTY && process.stderr.isTTY
  if (!(installHarness || canAsk) || (await call('findHarness', {}))) return
  if (
    installHarness ||
    (await agrees("No Python here has whestbench. Install it in Whetstone's own folder?"))
  )
    await finish(call('startHarnessInstall', {}))
}
