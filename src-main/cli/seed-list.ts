import { existsSync } from 'node:fs'
import { parseSeedList } from '#shared/contest/seed-list'
import { UserError } from '#shared/errors'
import { readTextFile } from '../files/text-file'

/** The value of `--mlp-seeds`: the seeds themselves, or a file of them. */
export function readSeedList(value: string): string[] {
  const isFile = /[a-z/\\]/i.test(value) && existsSync(value)
  if (!isFile && /\.(json|txt|csv)$/i.test(value)) throw new UserError(`There is no file ${value}.`)
  return parseSeedList(isFile ? readTextFile(value, 1e6) : value)
}
