/** One Python process that holds one estimator, and speaks to resources/python/host.py. */
import type { ChildProcessWithoutNullStreams } from 'node:child_process'
import { once } from 'node:events'
import { readdirSync, readFileSync } from 'node:fs'
import { totalmem } from 'node:os'
import { join, relative, sep } from 'node:path'
import { createInterface } from 'node:readline'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Round } from '#shared/contest/rounds'
import { formatBytes } from '#shared/format'
import type { Line } from '#shared/meter/call-groups'
import { writeFiles } from '../../files/write-files'
import { resourcePath } from '../../paths'
import type { PythonSource } from '../../runtime/python/estimator'
import { openScratch, type Scratch } from '../harness/scratch'

export type Place = [path: string, line: number]

export interface Fault {
  /** An exception's class, or `Hang` or `Exit`. */
  type: string
  message: string
  place: Place | null
}

export interface Loaded {
  fault: Fault | null
  /** In seconds since 1970. */
  readyAt?: number
  importedAt?: number | null
  setup?: Place | null
  /** The modules of Python's standard library. */
  library?: string[]
}

/** After a hang or an exit, there is only the fault. */
export interface Predicted {
  fault: Fault | null
  entry?: Place | null
  means?: string | null
  flops?: number
  calls?: number
  seconds?: Record<'processor' | 'wall' | 'metered' | 'unmetered', number>
}

interface Call {
  weights: readonly Float32Array[]
  seed: string
  threads: number
  /** What the meter enforces, where that is not the budget that the estimator is told. */
  limit?: number
  byLine?: boolean
}

const scripts = '_whetstone'
/** A worker's allocator keeps what it frees, which would change both the times and the memory measured. */
export const plainEnvironment = { GLIBC_TUNABLES: undefined, PYTHONIOENCODING: 'utf-8' }
const mostPrinted = 4000
/** Python keeps its own time, which leaves out metered work. This is for a hang that stops its clock too. */
const patienceFactor = 20

export const memoryLimitOf = ({ memoryLimitBytes }: Round): number =>
  Math.min(memoryLimitBytes ?? Infinity, totalmem())

/** Python cannot read our scripts where the desktop app keeps them, inside its archive. */
export async function scratchWithScripts(python: string): Promise<Scratch> {
  const scratch = await openScratch(python)
  const names = readdirSync(resourcePath('python')).filter((name) => name.endsWith('.py'))
  writeFiles(
    join(scratch.folder, scripts),
    names.map((name) => [name, readFileSync(resourcePath('python', name))]),
  )
  return scratch
}

/** The code that runs one of our scripts. The folder that it starts in is then no place to import from. */
export const scriptFor = (name: string): string =>
  `import sys\nsys.path.insert(0, os.getcwd())\nfrom ${scripts}.${name} import main\nsys.path[:] = filter(None, sys.path[1:])\nmain()`

export class PythonHost {
  /** In seconds since 1970. */
  readonly startedAt = Date.now() / 1000
  /** The end of what it has printed since it was last asked something. */
  printed = ''
  root = ''
  private round!: Round
  private readonly child: ChildProcessWithoutNullStreams
  private readonly replies: AsyncIterator<string>
  private readonly ended: Promise<unknown[]>

  constructor(
    readonly scratch: Scratch,
    env: NodeJS.ProcessEnv = {},
  ) {
    this.child = scratch.start(scriptFor('host'), [], { ...plainEnvironment, ...env })
    this.ended = once(this.child, 'exit').catch((error) => [String(error)])
    void this.ended.then(scratch.close)
    this.replies = createInterface({ input: this.child.stdout })[Symbol.asyncIterator]()
    this.child.stdin.on('error', () => {}) // It has ended, which `ask` reports.
    this.child.stderr
      .setEncoding('utf8')
      .on('data', (text) => (this.printed = (this.printed + text).slice(-mostPrinted)))
  }

  get isAlive(): boolean {
    return this.child.exitCode === null && this.child.signalCode === null
  }

  /** Imports the estimator that is in `root`, and calls its `setup`. */
  load<More>(
    { entry, className }: Pick<PythonSource, 'entry' | 'className'>,
    root: string,
    round: Round,
    cwd = root,
  ): Promise<Loaded & Partial<More>> {
    const { width, depth, flopBudget } = round
    Object.assign(this, { root, round })
    return this.ask({
      ...{ do: 'load', cwd, className },
      entry: join(root, entry),
      memoryBytes: memoryLimitOf(round),
      context: { width, depth, flop_budget: flopBudget, submission_dir: root },
    })
  }

  predict<More>({ weights, limit, byLine = true, ...call }: Call): Promise<Predicted & Partial<More>> {
    const { width, depth, flopBudget: budget } = this.round
    return this.ask({ do: 'predict', width, depth, budget, limit: limit ?? budget, byLine, ...call }, weights)
  }

  nameOf(path: string): string {
    return relative(this.root, path).replaceAll(sep, '/')
  }

  lineOf([path, line]: Place): Line {
    return { file: this.nameOf(path), line }
  }

  /** What it did, as in "it raised ValueError: …". */
  describe({ type, message }: Fault): string {
    const { wallLimitSeconds, flopBudget } = this.round
    const words = message
      .replaceAll(this.root + sep, '')
      .replace(/\s+/g, ' ')
      .trim()
      .replace(/\.$/, '')
    const known: Record<string, string> = {
      Hang: `was still at work after ${wallLimitSeconds} s, and was stopped`,
      Exit: words,
      SystemExit: `called exit(${words === 'None' ? '' : words})`,
      MemoryError: `ran out of memory, with a limit of ${formatBytes(memoryLimitOf(this.round))}`,
      BudgetExhaustedError: `went over the budget of ${flopBudget.toLocaleString('en')} FLOPs`,
      WrongShape: words,
    }
    return known[type] ?? `raised ${type}${words && `: ${words}`}`
  }

  /** Ends the process, and whatever it has started. */
  close(): Promise<void> {
    return this.scratch.close()
  }

  private async ask<Reply>(request: object, arrays: readonly Float32Array[] = []): Promise<Reply> {
    const { wallLimitSeconds: seconds } = this.round
    const { stdin, stderr } = this.child
    const waiting = new AbortController()
    this.printed = ''
    stdin.write(`${JSON.stringify({ ...request, seconds })}\n`)
    for (const { buffer, byteOffset, byteLength } of arrays)
      stdin.write(new Uint8Array(buffer, byteOffset, byteLength))
    const answer = await Promise.race([
      this.replies.next(),
      // A process that it started may hold its output open.
      this.ended.then(() => sleep(200, { done: true, value: '' })),
      sleep(patienceFactor * 1000 * Math.max(seconds, 5), null, { signal: waiting.signal }),
    ])
    waiting.abort()
    if (answer === null) return { fault: { type: 'Hang', message: '', place: null } } as Reply
    if (!answer.done) return JSON.parse(answer.value)
    const [status, signal] = await this.ended
    if (!stderr.readableEnded) await Promise.race([once(stderr, 'end'), sleep(200)])
    return { fault: this.exitFault(status, signal) } as Reply
  }

  /** Python's faulthandler has printed where it was. */
  private exitFault(status: unknown, signal: unknown): Fault {
    const [before, stack = ''] = this.printed.split(/^(?:Stack|Current thread).*call first\):$/m)
    const own = [...stack.matchAll(/File "(.+)", line (\d+)/g)].find(([, path]) => path.startsWith(this.root))
    const last = before.trim().split('\n').at(-1)!.slice(-300)
    const message =
      signal === 'SIGKILL'
        ? 'was killed, perhaps for lack of memory'
        : signal
          ? `crashed Python (${signal})`
          : `ended Python with status ${status}${last && `, after printing "${last}"`}`
    return { type: 'Exit', message, place: own ? [own[1], Number(own[2])] : null }
  }
}
