/** Finds, installs and starts the Python that has the official harness. Nothing else here needs Python. */
import { execFile } from 'node:child_process'
import { existsSync, realpathSync } from 'node:fs'
import { delimiter, dirname, join } from 'node:path'
import type { Harness } from '#shared/api/interop'
import { WHESTBENCH_VERSION } from '#shared/contest/official'
import { UserError } from '#shared/errors'
import { FLOPSCOPE_VERSION } from '#shared/meter/prices'
import type { Watcher } from '../../runtime/jobs'
import { absolutePath } from '../../files/user-paths'

const isWindows = process.platform === 'win32'
const executable = (name: string): string => (isWindows ? `${name}.exe` : name)
const environmentFolder = (home: string): string => join(home, 'venv')
export const pythonOf = (environment: string): string =>
  join(environment, isWindows ? 'Scripts' : 'bin', executable('python'))
const ownPython = (home: string): string => pythonOf(environmentFolder(home))

export interface Finished {
  ok: boolean
  stdout: string
  stderr: string
}

interface RunOptions {
  signal?: AbortSignal
  cwd?: string
  env?: NodeJS.ProcessEnv
  onSpawn?(pid: number): void
}

export function runPython(
  python: string,
  args: string[],
  { onSpawn, ...options }: RunOptions = {},
): Promise<Finished> {
  return new Promise((resolve, reject) => {
    const settings = {
      ...options,
      env: { ...process.env, ...options.env },
      maxBuffer: 2 ** 28,
      windowsHide: true,
    }
    const child = execFile(python, args, settings, (error, stdout, stderr) => {
      if (options.signal?.aborted) reject(options.signal.reason)
      else
        resolve({
          ok: !error,
          stdout,
          stderr: stderr || (error?.signal ? `it was killed by ${error.signal}` : ''),
        })
    })
    if (child.pid) onSpawn?.(child.pid)
    child.stdin?.end()
  })
}

/** The end of what a failed program wrote, where Python puts the cause. */
export function lastWords({ stdout, stderr }: Finished): string {
  return (
    (stderr.trim() || stdout.trim()).split(/\r?\n/).slice(-3).join(' ').slice(-600) || 'it gave no reason'
  )
}

function onPath(...names: string[]): string[] {
  const folders = (process.env.PATH ?? '').split(delimiter).filter(Boolean)
  return folders.flatMap((folder) => names.map((name) => join(folder, executable(name)))).filter(existsSync)
}

async function probe(python: string): Promise<Harness | null> {
  const script = 'from importlib.metadata import version; print(version("whestbench"), version("flopscope"))'
  const { ok, stdout } = await runPython(python, ['-c', script], { cwd: dirname(python) })
  const [whestbench, flopscope] = stdout.trim().split(' ')
  return ok ? { python, whestbench, flopscope } : null
}

/** WHETSTONE_PYTHON if it is set; else our own environment, that of a `whest` on the path, or a Python on it. */
export async function findHarness(home: string): Promise<Harness | null> {
  const chosen = process.env.WHETSTONE_PYTHON
  if (chosen) {
    const python = /[/\\]/.test(chosen) ? absolutePath(chosen) : onPath(chosen)[0]
    if (!python || !existsSync(python))
      throw new UserError(`WHETSTONE_PYTHON is ${chosen}, and there is no such program.`)
    const harness = await probe(python)
    if (!harness)
      throw new UserError(
        `WHETSTONE_PYTHON is ${chosen}, which has no whestbench. Install it there, or unset the variable.`,
      )
    return harness
  }
  const besideWhest = onPath('whest').map((whest) => join(dirname(realpathSync(whest)), executable('python')))
  for (const python of new Set(
    [ownPython(home), ...besideWhest, ...onPath('python3', 'python').slice(0, 2)].filter(existsSync),
  )) {
    const harness = await probe(python)
    if (harness) return harness
  }
  return null
}

/** macOS and older Linux releases keep an old `python3`, and install newer ones under these names. */
const numbered = [10, 11, 12, 13, 14].map((minor) => `python3.${minor}`)

/** A Python that is new enough to make the environment from. */
export async function systemPython(): Promise<string> {
  for (const python of onPath('python3', 'python', 'py', ...numbered))
    if ((await runPython(python, ['-c', 'import sys; sys.exit(sys.version_info < (3, 10))'])).ok)
      return python
  throw new UserError(
    'The official harness needs Python 3.10 or later, and there is none on the PATH. Install it, or set WHETSTONE_PYTHON to one that has whestbench.',
  )
}

export async function requireHarness(home: string): Promise<Harness> {
  const harness = await findHarness(home)
  if (harness) return harness
  await systemPython()
  throw new UserError(
    'No Python here has the official harness, whestbench. Add --install-harness, or press Install in the window, to make a virtual environment for it; or set WHETSTONE_PYTHON to your own.',
  )
}

/** Each of `installs` holds the arguments of one `pip install`. */
export async function makeEnvironment(
  folder: string,
  what: string,
  { signal, progress }: Watcher,
  installs: readonly string[][],
): Promise<void> {
  const step = async (label: string, python: string, args: string[]): Promise<void> => {
    progress({ fraction: null, label })
    const finished = await runPython(python, args, { signal })
    if (!finished.ok) throw new UserError(`${label} failed: ${lastWords(finished)}`)
  }
  await step(`Making ${folder}`, await systemPython(), ['-m', 'venv', folder])
  const pip = ['-m', 'pip', 'install', '--quiet', '--disable-pip-version-check']
  for (const wanted of installs) await step(`Installing ${what}`, pythonOf(folder), [...pip, ...wanted])
}

export async function installHarness(home: string, watcher: Watcher): Promise<Harness> {
  const pins = [`whestbench==${WHESTBENCH_VERSION}`, `flopscope==${FLOPSCOPE_VERSION}`]
  await makeEnvironment(environmentFolder(home), 'whestbench', watcher, [pins])
  return { python: ownPython(home), whestbench: WHESTBENCH_VERSION, flopscope: FLOPSCOPE_VERSION }
}
