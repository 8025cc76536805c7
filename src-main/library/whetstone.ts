/** The library's types, all derived from the API, so that a new method is in the library at once. */
import type { Input, MethodName, Output } from '#shared/api'
import type { Started } from '#shared/api/job'
import type { Block } from '#shared/blocks/define'
import type { Following } from '../api/following'

export interface WhetstoneOptions {
  /** The Whetstone folder. By default that of the window and the command line. */
  home?: string
  /** How many cores to use. All by default. */
  cores?: number
  /** Blocks that this script defines, beside the built-in ones and those of trusted folders. One of a type that it lent before replaces that. */
  blocks?: readonly Block[]
}

/** An input with no required field may be left out. */
type Arguments<Name extends MethodName, Rest extends unknown[]> =
  object extends Input<Name> ? [input?: Input<Name>, ...Rest] : [input: Input<Name>, ...Rest]

/** A job that stores a run has done so by its end. */
type Whole<Result> = Result extends { runId: number | null } ? Result & { runId: number } : Result

/** `startRun` is `run`, which waits for its job. Every other method keeps its name. */
type Methods = {
  [
    Name in MethodName as Name extends `start${infer Job}` ? Uncapitalize<Job> : Name
  ]: Name extends `start${string}`
    ? (
        ...input: Arguments<Name, [following?: Following]>
      ) => Promise<Output<Name> extends Started<string, infer Result> ? Whole<Result> : never>
    : (...input: Arguments<Name, []>) => Promise<Output<Name>>
}

export interface Whetstone extends Methods {
  /** Stops any job and gives back the workers' memory. A script that ends need not call it. */
  close(): void
}
