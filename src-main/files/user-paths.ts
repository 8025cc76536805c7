import { homedir } from 'node:os'
import { resolve } from 'node:path'
import { causeOf, isFileFault, UserError } from '#shared/errors'

/** A path as typed or pasted, where no shell may have expanded its tilde or taken off its quotes. */
export function absolutePath(typed: string): string {
  const path = typed.trim().replace(/^"(.*)"$/, '$1')
  if (!path) throw new UserError('The path is empty.')
  return resolve(path.replace(/^~(?=$|[/\\])/, homedir))
}

/** Turns the file system's refusal, such as a full disk, into a sentence about the user's folder. */
export async function writing<Result>(folder: string, write: () => Promise<Result>): Promise<Result> {
  try {
    return await write()
  } catch (error) {
    throw isFileFault(error) ? new UserError(`Cannot write to ${folder}: ${causeOf(error)}.`) : error
  }
}
