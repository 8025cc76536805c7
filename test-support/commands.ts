// Programs as child processes, which end with the test that started them.
import { spawn, type ChildProcess } from 'node:child_process'
import { once } from 'node:events'
import { expect, onTestFinished } from 'vitest'
import { nodeEntry } from '../src-main/paths'
import type { Store } from '../src-main/store/store'
import { loadTally } from '../src-main/truth/storage'
import { scratchFolder } from './scratch'

export interface Started extends ChildProcess {
  ended: Promise<{ status: number | null; stdout: string; stderr: string }>
}

export const patience = { timeout: 90_000, interval: 20 }

export function start([program, ...args]: string[], home = scratchFolder()): Started {
  const child = spawn(program, args, { cwd: home, env: { ...process.env, WHETSTONE_HOME: home } })
  onTestFinished(() => void child.kill('SIGKILL'))
  let [stdout, stderr] = ['', '']
  child.stdout.on('data', (data) => (stdout += data))
  child.stderr.on('data', (data) => (stderr += data))
  const ended = once(child, 'close').then(([status]) => ({ status, stdout, stderr }))
  return Object.assign(child, { ended })
}

export function commandLine(args: string[]): string[] {
  const { path, execArgv } = nodeEntry('cli')
  return [process.execPath, ...execArgv, path, ...args, '--json']
}

export function whetstone(args: string[], home?: string): Started {
  return start(commandLine(args), home)
}

export async function jsonOf({ ended }: Started): Promise<ReturnType<typeof JSON.parse>> {
  const { status, stdout, stderr } = await ended
  expect(status, stderr).toBe(0)
  return JSON.parse(stdout)
}

export async function kill(child: Started): Promise<void> {
  child.kill('SIGKILL')
  await child.ended
}

/** How many pieces of a narrow MLP's truth are stored, counted or not. */
export function piecesStored(store: Store, key: string): number {
  return store.transaction(
    () => 16 * (loadTally(store, key)?.waves ?? 0) + store.all('SELECT 1 FROM truth_pieces').length,
  )
}
