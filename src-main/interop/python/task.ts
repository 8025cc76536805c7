/** Runs a user's estimator on one MLP. A worker keeps its Python processes from one MLP, and one run, to the next. */
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { LRUCache } from 'lru-cache'
import { z } from 'zod'
import { roundSchema, type Round } from '#shared/contest/rounds'
import type { Failure } from '#shared/contest/score-types'
import { mlpSchema, seedSchema } from '#shared/contest/seeds'
import { UserError } from '#shared/errors'
import { lineLabel, type CallGroup } from '#shared/meter/call-groups'
import { SLOW_SECONDS_PER_CALL } from '#shared/meter/time'
import { stampIfAny } from '../../files/digest'
import type { Profile, PythonSource, Reading } from '../../runtime/python/estimator'
import { writeFiles } from '../../files/write-files'
import { defineTask } from '../../runtime/tasks/task'
import { weightsOf } from '../../runtime/weights'
import { requireHarness } from '../harness/python'
import { PythonHost, scratchWithScripts, type Fault, type Predicted } from './host'

type Source = Omit<PythonSource, 'files' | 'neededAt'>
type Files = [name: string, data: Uint8Array][]

interface Local {
  draws: boolean
  groups: (Omit<CallGroup, 'stack'> & { stack: [path: string, line: number, name: string][] })[]
  reads: string[]
  meterFile: string
}

interface Held {
  host: PythonHost
  /** By path, as they were when it began: its own files, and then any others that it has read. */
  stamps: Map<string, string>
  /** Its text names a source of random numbers that flopscope does not see. */
  drawsUnseen: boolean
}

/** Two contenders take turns, and an edit leaves the last version behind. */
const held = new LRUCache<string, Held>({ max: 3, dispose: ({ host }) => void host.close() })
/** Started once the worker is idle, so that the next version of a file does not wait for Python's imports. */
let spare: Promise<PythonHost | undefined> | undefined
const idleMs = { spare: 1000, release: 120_000 }
const timers: NodeJS.Timeout[] = []
let python = ''

async function startHost(home: string): Promise<PythonHost> {
  if (!existsSync(python)) python = (await requireHarness(home)).python
  return new PythonHost(await scratchWithScripts(python))
}

function sentenceOf(host: PythonHost, fault: Fault): string {
  return `${fault.place ? lineLabel(host.lineOf(fault.place)) : 'it'} ${host.describe(fault)}`
}

async function load(home: string, source: Source, files: Files, round: Round): Promise<Held> {
  const ready = await spare
  spare = undefined
  const host = ready?.isAlive ? ready : await startHost(home)
  const isThere = ([name, data]: Files[number]): boolean =>
    existsSync(join(source.folder, name)) && readFileSync(join(source.folder, name)).equals(data)
  const stampsIn = (folder: string): Held['stamps'] =>
    new Map(files.map(([name]) => [join(folder, name), stampIfAny(join(folder, name))]))
  const before = stampsIn(source.folder)
  const isInPlace = source.isLone && files.every(isThere)
  const root = isInPlace ? source.folder : writeFiles(join(host.scratch.folder, 'submission'), files)
  const { fault } = await host.load(source, root, round)
  if (fault) {
    await host.close()
    throw new UserError(`${source.path} could not be loaded and set up: ${sentenceOf(host, fault)}.`)
  }
  const unseen = /^\s*(import|from) (random|secrets)\b|(?<!f)(np|numpy)\.random|from numpy import .*random/m
  return {
    host,
    stamps: isInPlace ? before : new Map(),
    drawsUnseen: files.some(
      ([name, data]) => name.endsWith('.py') && unseen.test(Buffer.from(data).toString()),
    ),
  }
}

const isUntouched = ({ stamps }: Held): boolean =>
  [...stamps].every(([path, stamp]) => stampIfAny(path) === stamp)

/** For the interpreter, and for freeing arrays, which a local flopscope leaves unmetered and the grader does not. */
const allowance = { seconds: 0.05, shareOfMetered: 0.25 }

/** Times are scaled by the share of them that the process had a core for, so a busy machine adds nothing. */
function outsideSeconds({ seconds, calls = 0 }: Predicted): number {
  if (!seconds) return 0
  const share = Math.min(1, seconds.processor / seconds.wall)
  const beyondFreeing = share * (seconds.unmetered - allowance.shareOfMetered * seconds.metered)
  return Math.max(0, beyondFreeing - allowance.seconds - SLOW_SECONDS_PER_CALL * calls)
}

function failureOf(host: PythonHost, fault: Fault): Failure {
  const reasons: Record<string, Failure['reason']> = {
    BudgetExhaustedError: 'budget_exhausted',
    Hang: 'time_exhausted',
  }
  return { reason: reasons[fault.type] ?? 'error', message: sentenceOf(host, fault) }
}

function resultOf(
  { host, stamps, drawsUnseen }: Held,
  source: Source,
  reply: Predicted & Partial<Local>,
): Profile & { reading: Reading } {
  const { fault, means = null, flops = 0, calls = 0, seconds, groups = [], reads = [], meterFile } = reply
  const isStray = (path: string): boolean =>
    !Object.hasOwn(source.hashes, host.nameOf(path)) && !path.startsWith(host.scratch.folder)
  const strays = reads.filter(isStray)
  for (const path of strays) if (!stamps.has(path)) stamps.set(path, stampIfAny(path))
  return {
    reading: {
      ...{ means, flops, calls },
      failure: fault && failureOf(host, fault),
      outsideSeconds: outsideSeconds(reply),
      random: Boolean(reply.draws) || drawsUnseen,
      seconds: { wall: seconds?.wall ?? 0, unmetered: seconds?.unmetered ?? 0 },
      strays: Object.fromEntries(strays.map((path) => [path, stamps.get(path)!])),
      meter: meterFile ? { [meterFile]: stampIfAny(meterFile) } : {},
      // What it lacked, be it memory, a file or a module, may be there next time.
      isPassing: fault !== null && fault.type !== 'BudgetExhaustedError',
    },
    groups: groups.map((group) => ({
      ...group,
      stack: group.stack.map(([path, line, name]) => ({ ...host.lineOf([path, line]), function: name })),
    })),
    printed: host.printed.replaceAll(host.root, source.folder),
  }
}

const input = z.object({
  home: z.string(),
  source: z.custom<Source>(),
  /** Left out, the answer is null unless this worker holds the estimator already. */
  files: z.custom<Files>().optional(),
  round: roundSchema,
  mlp: mlpSchema,
  seed: seedSchema,
  /** Off only to measure what it adds. */
  byLine: z.boolean().default(true),
})

async function predict(
  task: z.output<typeof input>,
  threads: number,
  mayRunInPlace = true,
): Promise<(Profile & { reading: Reading }) | null> {
  const { home, source, files, round, mlp, seed, byLine } = task
  const key = JSON.stringify([source.path, source.digest, round])
  const known = held.get(key)
  if (known && !(known.host.isAlive && isUntouched(known))) held.delete(key)
  if (!held.has(key) && !files) return null
  const loading =
    held.get(key) ?? load(home, { ...source, isLone: source.isLone && mayRunInPlace }, files!, round)
  const [estimator, weights] = await Promise.all([loading, weightsOf(mlp)])
  held.set(key, estimator)
  const reply = await estimator.host.predict<Local>({ weights, seed, threads, byLine })
  // A file that was saved meanwhile may have been read in either version.
  const isSound = !mayRunInPlace || isUntouched(estimator)
  const result = resultOf(estimator, source, reply)
  if (!isSound || result.reading.isPassing) {
    await estimator.host.close()
    held.delete(key)
  }
  return isSound ? result : predict(task, threads, false)
}

export default defineTask({
  input,
  async run(task, { threads, progress }) {
    timers.splice(0).forEach(clearTimeout)
    progress({ fraction: 0, label: task.source.entry })
    try {
      return await predict(task, threads)
    } finally {
      const prepare = (): void => void (spare ??= startHost(task.home).catch(() => undefined))
      timers.push(
        setTimeout(prepare, idleMs.spare).unref(),
        setTimeout(() => held.clear(), idleMs.release).unref(),
      )
    }
  },
})
