import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { nodeEntry } from '../paths'
import { findElectron, hasDisplay } from './find-electron'

/** A window that fails within this time never started: a library or the sandbox is missing. */
const START_MS = 10_000
const STOP_SIGNALS = ['SIGINT', 'SIGTERM'] as const

/** Runs the window until it closes, or says why there can be none. */
export async function runWindow(switches: string[]): Promise<string | undefined> {
  if (!hasDisplay()) return 'There is no display'
  const electron = findElectron()
  if (!electron) return "Electron's binary could not be downloaded"

  // Chromium refuses to start its sandbox as root.
  const flags = process.getuid?.() === 0 ? ['--no-sandbox', ...switches] : switches
  // Editors built on Electron leave this set in their terminals.
  const env = { ...process.env, ELECTRON_RUN_AS_NODE: undefined }
  const startedAt = Date.now()
  const window = spawn(electron, [...flags, nodeEntry('app').path], { stdio: 'inherit', env })
  const stop = (): boolean => window.kill()
  for (const signal of STOP_SIGNALS) process.on(signal, stop)
  const [code] = await once(window, 'exit')
  for (const signal of STOP_SIGNALS) process.off(signal, stop)

  if (code === 0 || window.killed) return undefined
  if (Date.now() - startedAt < START_MS) return 'The window could not start'
  process.exitCode = code ?? 1
}
