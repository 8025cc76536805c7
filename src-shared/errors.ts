/** A fault in what the user supplied. Its message is shown as it is, with no stack trace. */
export class UserError extends Error {
  override name = 'UserError'
}

/** What Node throws when the system refuses a call. */
interface Refusal extends Error {
  code: string
  syscall: string
  path?: string
  dest?: string
}

const fileInTheWay = 'a file is in the place of a folder'
const noPermission = 'you do not have permission'

/** Each holds whether the fault is in the path that a message names, above it or within it. */
const causes: Record<string, string> = {
  ENOENT: 'there is no such file or folder',
  EISDIR: 'a folder is in the place of a file',
  ENOTDIR: fileInTheWay,
  EEXIST: fileInTheWay,
  ENOTEMPTY: 'a folder that is not empty is in the way',
  EACCES: noPermission,
  EPERM: noPermission,
  EROFS: 'the disk is read-only',
  ENOSPC: 'the disk is full',
  EDQUOT: 'your share of the disk is full',
  EFBIG: 'the file would be larger than the system allows',
  EBUSY: 'another program is using it',
  EIO: 'the disk failed',
  ELOOP: 'its links form a circle',
  ENAMETOOLONG: 'the name is too long',
  EMFILE: 'too many files are open',
}

/** Sockets have system calls too, but their faults are no user's file. */
export function isFileFault(error: unknown): error is Refusal {
  if (!(error instanceof Error) || !('syscall' in error) || 'address' in error) return false
  return 'path' in error || Object.hasOwn(causes, (error as Refusal).code)
}

/** Why something failed, to follow a colon in a sentence that names the file itself. */
export function causeOf(error: unknown): string {
  if (isFileFault(error)) return causes[error.code] ?? `the system refused it (${error.code})`
  return error instanceof Error ? error.message : String(error)
}

/** The file system's refusal as a `UserError`, and any other error as it is. `home` is Whetstone's own folder. */
export function explained(error: unknown, home?: string): unknown {
  if (!isFileFault(error)) return error
  const path = error.dest ?? error.path ?? 'a file'
  const isInHome = home !== undefined && path.startsWith(home) && /^$|^[/\\]/.test(path.slice(home.length))
  const verb =
    error.syscall === 'mkdir' ? 'make the folder' : error.syscall.startsWith('spawn') ? 'start' : 'use'
  const message = isInHome
    ? `Cannot use ${home}: ${causeOf(error)}. Point WHETSTONE_HOME at a folder that you can write to.`
    : `Cannot ${verb} ${path}: ${causeOf(error)}.`
  return new UserError(message, { cause: error })
}

export function messageOf(error: unknown): string {
  return causeOf(explained(error))
}

/** Whether its message is all that a user needs. Any other error is a bug, and keeps its stack. */
export function isUserError(error: unknown): boolean {
  return error instanceof UserError || isFileFault(error)
}
