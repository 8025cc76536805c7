/** Runs a submission on one MLP as the grader does: in a fresh process, through flopscope's client and server. */
import { once } from 'node:events'
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { z } from 'zod'
import { roundSchema } from '#shared/contest/rounds'
import { mlpSchema } from '#shared/contest/seeds'
import { UserError } from '#shared/errors'
import type { Line } from '#shared/meter/call-groups'
import { graderLimits } from '#shared/meter/limits'
import { writeFiles } from '../../files/write-files'
import { defineTask } from '../../runtime/tasks/task'
import { weightsOf } from '../../runtime/weights'
import {
  memoryLimitOf,
  plainEnvironment,
  PythonHost,
  scratchWithScripts,
  scriptFor,
  type Fault,
  type Place,
} from './host'

interface Remote {
  lines: (Usage & { place: Place })[]
  raised: (Fault & { isClients: boolean })[]
}

interface Usage {
  flops: number
  calls: number
  /** Of an array to a Python number or list. */
  conversions: number
  largestBytes: number
}

export interface Mishap {
  type: string
  /** As in "it raised ValueError: …". */
  deed: string
  at: Line | null
  stage: 'setup' | 'predict'
}

export interface Rehearsed {
  /** What ended it. */
  fault: Mishap | null
  /** Exceptions that it went on from. */
  caught: (Mishap & { isClients: boolean })[]
  /** Syntax that the grader's Python lacks. */
  tooNew: Mishap[]
  library: string[] | undefined
  /** From the start of the process, and where most of it went. */
  setup: { seconds: number; at: Line | null } | null
  entry: Line | null
  lines: (Line & Usage)[]
  means: string | null
  flops: number | undefined
  unmeteredSeconds: number | undefined
  /** The server's address space, where the system tells it. */
  peakBytes: number | undefined
}

/** Each of OpenBLAS's threads takes address space, and a large machine's would be held against the estimator. */
const mostThreads = 4

async function peakOf(pid: number | undefined): Promise<number | undefined> {
  const status = await readFile(`/proc/${pid}/status`, 'utf8').catch(() => '')
  return 1024 * Number(/VmPeak:\s*(\d+)/.exec(status)?.[1]) || undefined
}

export default defineTask({
  input: z.object({
    grader: z.object({ python: z.string(), client: z.string() }),
    entry: z.string(),
    className: z.string().nullable(),
    files: z.custom<[name: string, data: Uint8Array][]>(),
    round: roundSchema,
    mlp: mlpSchema,
    isBudgetEnforced: z.boolean(),
  }),
  async run({ grader, files, round, mlp, isBudgetEnforced, ...source }, { threads }): Promise<Rehearsed> {
    const [serving, working] = await Promise.all([0, 1].map(() => scratchWithScripts(grader.python)))
    try {
      const address = `ipc://${join(serving.folder, 's')}`
      const server = serving.start(scriptFor('server'), [address, String(memoryLimitOf(round))], {
        ...plainEnvironment,
        FLOPSCOPE_MAX_ARRAY_BYTES: String(graderLimits.arrayBytes.block),
        OPENBLAS_NUM_THREADS: String(Math.min(threads, mostThreads)),
      })
      let complaint = ''
      server.stderr.on('data', (text) => (complaint = (complaint + text).slice(-600)))
      const ended = once(server, 'close').then(() => false)
      const weights = await weightsOf(mlp)
      if (!(await Promise.race([once(server.stdout, 'data'), ended])))
        throw new UserError(`flopscope's server did not start: ${complaint.trim().split('\n').at(-1)}`)

      const root = writeFiles(join(working.folder, 'submission'), files)
      const host = new PythonHost(working, { PYTHONPATH: grader.client, FLOPSCOPE_SERVER_URL: address })
      const lineOf = (place: Place | null | undefined): Line | null => (place ? host.lineOf(place) : null)
      const mishap = (stage: Mishap['stage']) => (fault: Fault) => ({
        ...{ stage, type: fault.type, deed: host.describe(fault), at: lineOf(fault.place) },
        isClients: 'isClients' in fault && fault.isClients === true,
      })
      const orCrash = <Reply extends { fault: Fault | null }>(reply: Promise<Reply>): Promise<Reply> => {
        const fault = {
          type: 'Exit',
          message: "ended flopscope's server, perhaps for lack of memory",
          place: null,
        }
        return Promise.race([reply, ended.then(() => ({ fault }) as Reply)])
      }

      const loaded = await orCrash(
        host.load<Remote & { tooNew: Fault[] }>(source, root, round, working.folder),
      )
      const limit = isBudgetEnforced ? undefined : Number.MAX_SAFE_INTEGER
      const predicted = loaded.fault
        ? undefined
        : await orCrash(host.predict<Remote>({ weights, seed: mlp.seed, threads, limit }))
      const fault = loaded.fault
        ? mishap('setup')(loaded.fault)
        : predicted?.fault && mishap('predict')(predicted.fault)
      const raised = [
        ...(loaded.raised ?? []).map(mishap('setup')),
        ...(predicted?.raised ?? []).map(mishap('predict')),
      ]
      const { readyAt, importedAt } = loaded
      return {
        fault: fault ?? null,
        caught: raised.filter(({ deed, at }) => deed !== fault?.deed || at?.line !== fault.at?.line),
        tooNew: (loaded.tooNew ?? []).map(mishap('setup')),
        library: loaded.library,
        setup:
          readyAt && importedAt
            ? {
                seconds: readyAt - host.startedAt,
                at: readyAt - importedAt > importedAt - host.startedAt ? lineOf(loaded.setup) : null,
              }
            : null,
        entry: lineOf(predicted?.entry),
        lines: (predicted?.lines ?? []).map(({ place, ...usage }) => ({ ...host.lineOf(place), ...usage })),
        means: predicted?.means ?? null,
        flops: predicted?.flops,
        unmeteredSeconds: predicted?.seconds?.unmetered,
        peakBytes: await peakOf(server.pid),
      }
    } finally {
      await Promise.all([serving.close(), working.close()])
    }
  },
})
