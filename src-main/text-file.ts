import { readFileSync, statSync } from 'node:fs'
import { messageOf, UserError } from '#shared/errors'
import { formatBytes } from '#shared/format'

/** A user's file as UTF-8, without its byte-order mark. */
export function readUserFile(path: string, maxBytes: number): string {
  try {
    if (statSync(path).size > maxBytes)
      throw new Error(`it is larger than the limit of ${formatBytes(maxBytes)}`)
    return new TextDecoder().decode(readFileSync(path))
  } catch (error) {
    throw new UserError(`Cannot read ${path}: ${messageOf(error)}.`)
  }
}

/** The same, refusing what is plainly not UTF-8. */
export function readTextFile(path: string, maxBytes: number): string {
  const text = readUserFile(path, maxBytes)
  if (text.includes('\0'))
    throw new UserError(`${path} is not UTF-8 text (it may be UTF-16). Save it as UTF-8.`)
  return text
}
