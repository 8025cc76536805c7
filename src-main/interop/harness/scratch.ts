/** A temporary folder and the programs at work in it, which end with this process even if it is killed outright. */
import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { mkdir, realpath } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { runPython, type Finished } from './python'

/** Reads a process's id when it starts and again when it ends. Its input closes when we finish, or die. */
const janitor = `
import sys
running = set()
for line in sys.stdin:
    running ^= {int(line)}
import contextlib, os, shutil, signal, time
for pid in running:
    if os.name == "nt":
        import subprocess
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(pid)], capture_output=True)
        continue
    for kill in (os.killpg, os.kill):
        with contextlib.suppress(OSError):
            kill(pid, signal.SIGKILL)
for attempt in range(20):
    shutil.rmtree(sys.argv[1], ignore_errors=True)
    if not os.path.exists(sys.argv[1]):
        break
    time.sleep(0.1)
`

/** So that whatever a script starts can be killed with it. */
const ownGroup = 'import os\nif os.name != "nt": os.setsid()\n'

export interface Scratch {
  folder: string
  run(script: string, args: string[], env?: NodeJS.ProcessEnv): Promise<Finished>
  /** For a program that is talked to. Close the scratch when it ends. */
  start(script: string, args: string[], env?: NodeJS.ProcessEnv): ChildProcessWithoutNullStreams
  close(): Promise<void>
}

export async function openScratch(python: string, signal?: AbortSignal): Promise<Scratch> {
  const folder = join(await realpath(tmpdir()), `whetstone-${randomUUID()}`)
  const keeper = spawn(python, ['-I', '-S', '-c', janitor, folder], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
    windowsHide: true,
  })
  await once(keeper, 'spawn')
  const swept = once(keeper, 'exit')
  // A janitor that was killed must not take this process with it.
  keeper.stdin.on('error', () => {})

  const run: Scratch['run'] = async (script, args, env) => {
    let line = ''
    const finished = await runPython(python, ['-c', ownGroup + script, ...args], {
      signal,
      cwd: folder,
      env: { TMPDIR: folder, ...env },
      onSpawn: (pid) => keeper.stdin.write((line = `${pid}\n`)),
    })
    keeper.stdin.write(line)
    return finished
  }
  const start: Scratch['start'] = (script, args, env) => {
    const child = spawn(python, ['-c', ownGroup + script, ...args], {
      cwd: folder,
      env: { ...process.env, TMPDIR: folder, ...env },
      windowsHide: true,
    })
    if (child.pid) keeper.stdin.write(`${child.pid}\n`)
    return child
  }
  const close = async (): Promise<void> => {
    keeper.stdin.end()
    await swept
  }
  await mkdir(folder, { mode: 0o700 }).catch((error) => close().then(() => Promise.reject(error)))
  return { folder, run, start, close }
}

export async function withScratch<Result>(
  python: string,
  signal: AbortSignal,
  work: (scratch: Scratch) => Promise<Result>,
): Promise<Result> {
  const scratch = await openScratch(python, signal)
  try {
    return await work(scratch)
  } finally {
    await scratch.close()
  }
}
