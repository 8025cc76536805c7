import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js'
import { causeOf, UserError } from '#shared/errors'
import { readUpTo } from './bytes'

/** A user's file: UTF-8, or the UTF-16 that Windows PowerShell's `>` writes. */
export function readTextFile(path: string, maxBytes: number): string {
  try {
    return legacyHookDecode(readUpTo(path, maxBytes))
  } catch (error) {
    throw new UserError(`Cannot read ${path}: ${causeOf(error)}.`)
  }
}
