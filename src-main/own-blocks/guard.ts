// Runs a user's code so that a mistake in it names its file and line, and an endless loop ends.
import { createContext, Script } from 'node:vm'
import { messageOf, UserError } from '#shared/errors'
import { PipelineError } from '#shared/pipeline/validate'

/** Marks the frames of users' files in a stack trace. */
export const OWN_FRAME = 'own-block:'
const OWN_LINE = new RegExp(`${OWN_FRAME}(.+?:\\d+)`)

/** Tracing only records operations, so even the largest estimator takes a small part of this. */
export const patience = { seconds: 10 }

class LocatedError extends UserError {}

const callCode = new Script('code()')
let context: { code?: () => unknown } | undefined

/** The first odd thing that the code did. It is harmless unless the code then fails, and is then the likely cause. */
let suspicion: Error | undefined

export function suspect(message: string): void {
  suspicion ??= new Error(message)
}

export function guarded<Result>(path: string, code: () => Result): Result {
  const { stackTraceLimit } = Error
  Error.stackTraceLimit = 200 // A formula fails many frames below the line that holds it.
  try {
    context ??= createContext({})
    context.code = code
    return callCode.runInContext(context, { timeout: patience.seconds * 1000, displayErrors: false })
  } catch (error) {
    throw located(suspicion ?? error, path)
  } finally {
    suspicion = undefined
    Error.stackTraceLimit = stackTraceLimit
  }
}

export function errorAt(place: string, message: string): UserError {
  return new LocatedError(`${place}: ${message}`)
}

function located(error: unknown, path: string): unknown {
  // A PipelineError is the complaint of another block, which this one called.
  if (error instanceof LocatedError || error instanceof PipelineError) return error
  const { code, stack } = Object(error) as NodeJS.ErrnoException
  if (code === 'ERR_SCRIPT_EXECUTION_TIMEOUT')
    return errorAt(path, `stopped after ${patience.seconds} s. Does a loop never end?`)
  return errorAt(stack?.match(OWN_LINE)?.[1] ?? path, messageOf(error))
}
