/** A temporary folder and the programs at work in it, which end with this process even if it is killed outright. */
import { spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { mkdir } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { runPython, type Finished } from './python'

/** Reads a process's id when it starts and again when it ends. Its input closes when we finish, or die. */
const janitor = `
import contextlib, os, shutil, signal, subprocess, sys, time
running = set()
for line in sys.stdin:
    running ^= {int(line)}
for pid in running:
    if os.name == "nt":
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
}

export async function withScratch<Result>(
  python: string,
  signal: AbortSignal,
  work: (scratch: Scratch) => Promise<Result>,
): Promise<Result> {
  const folder = join(tmpdir(), `whetstone-${randomUUID()}`)
  const keeper = spawn(python, ['-I', '-c', janitor, folder], {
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
  try {
    await mkdir(folder, { mode: 0o700 })
    return await work({ folder, run })
  } finally {
    keeper.stdin.end()
    await swept
  }
}
