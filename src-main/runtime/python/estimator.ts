/** A user's Python estimator, as a program's input stands for it. */
import type { Program } from '#shared/array/program'
import type { Round } from '#shared/contest/rounds'
import type { Failure } from '#shared/contest/score-types'
import { UserError } from '#shared/errors'
import type { CallGroup, Line } from '#shared/meter/call-groups'
import { suppliedIn, type Spent, type Supplied, type Supplier } from '#shared/meter/measured'

/** Its files as they were at one moment. */
export interface PythonSource {
  /** The file, folder or archive that was named. */
  path: string
  /** The one that holds it, or that it is. This is what must be trusted. */
  folder: string
  /** A lone file runs where it is, since it may reach for more than can be read off its text. */
  isLone: boolean
  /** By their paths within the folder or archive. */
  files: Map<string, Buffer>
  /** Around a lone file, the first line that needs each other one. */
  neededAt: Map<string, Line>
  entry: string
  className: string | null
  hashes: Record<string, string>
  /** Of all that decides what it computes. */
  digest: string
}

export interface PythonEstimator extends Supplier {
  source: PythonSource
  round: Round
  /** Why it may not run. */
  refusal(): string | undefined
  /** On the MLP that it last ran on. */
  failure(): Failure | null
}

export const pythonIn = (program: Program): Supplied<PythonEstimator>[] =>
  suppliedIn(program) as Supplied<PythonEstimator>[]

/** For whatever would run a program's Python estimators, or hand on their files. */
export function refuseUntrusted(program: Program): void {
  const refusal = pythonIn(program)
    .map(({ supplier }) => supplier.refusal())
    .find(Boolean)
  if (refusal) throw new UserError(refusal)
}

/** One call of `predict`. */
export interface Reading extends Spent {
  /** Float32 in base64, or null after a failure. */
  means: string | null
  failure: Failure | null
  /** Whether another seed may give other means. */
  random: boolean
  /** On this machine. */
  seconds: { wall: number; unmetered: number }
  /** By path, the stamp of each file that it read beyond its own. */
  strays: Record<string, string>
  /** The same for flopscope. */
  meter: Record<string, string>
  /** It hung or died, and might not next time. */
  isPassing: boolean
}

export interface Profile {
  groups: CallGroup[]
  /** The end of it. */
  printed: string
}
