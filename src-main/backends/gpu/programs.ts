/** Programs that run at the other end of a channel. The GPU's go to its page, and their host work comes back. */
import type { Program } from '#shared/array/program'
import {
  NumericalError,
  type Backend,
  type Prepared,
  type Request,
  type RunInput,
  type Values,
} from '../backend'

export interface ProgramFunctions {
  prepare(handle: number, program: Program, request: Request): Promise<void>
  /** A numerical failure comes back as its message, since an error loses its class on the way. */
  run(handle: number, input: Omit<RunInput, 'onProgress'>): Promise<Values | string>
  dispose(handle: number): Promise<void>
  /** Of a run that this end asked for. */
  progress(handle: number, fraction: number): void
}

export interface Programs {
  /** For the other end to call. */
  functions: ProgramFunctions
  /** On the other end. */
  prepare: Backend['prepare']
  /** Stops the runs that the other end asked for, and drops its programs. */
  release(): void
}

export function exchangePrograms(prepareHere: Backend['prepare'], peer: () => ProgramFunctions): Programs {
  const served = new Map<number, Prepared>()
  const listeners = new Map<number, RunInput['onProgress']>()
  let handles = 0
  const functions: ProgramFunctions = {
    async prepare(handle, program, request) {
      served.set(handle, await prepareHere(program, request))
    },
    async run(handle, input) {
      const onProgress = (fraction: number): void => {
        if (!served.has(handle)) throw new Error('The run was stopped')
        peer().progress(handle, fraction)
      }
      try {
        return await served.get(handle)!.run({ ...input, onProgress })
      } catch (error) {
        if (error instanceof NumericalError) return error.message
        throw error
      }
    },
    async dispose(handle) {
      const prepared = served.get(handle)
      served.delete(handle)
      await prepared?.dispose()
    },
    progress: (handle, fraction) => listeners.get(handle)?.(fraction),
  }
  return {
    functions,
    async prepare(program, request) {
      const handle = handles++
      await peer().prepare(handle, program, request)
      return {
        async run({ onProgress, ...input }) {
          listeners.set(handle, onProgress)
          const result = await peer()
            .run(handle, input)
            .finally(() => listeners.delete(handle))
          if (typeof result === 'string') throw new NumericalError(result)
          return result
        },
        dispose: () => peer().dispose(handle),
      }
    },
    // Their host work cannot be disposed of at an end that is gone.
    release: () => [...served.keys()].forEach((handle) => void functions.dispose(handle).catch(() => {})),
  }
}
