import { existsSync, statSync } from 'node:fs'
import { dirname } from 'node:path'
import { UserError } from '#shared/errors'

export interface OutputOptions {
  output?: string
  force?: boolean
}

/** Call it before the work, which may take hours. */
export function checkOutput({ output, force }: OutputOptions): void {
  if (output === undefined) return
  if (!statSync(dirname(output), { throwIfNoEntry: false })?.isDirectory())
    throw new UserError(`There is no folder ${dirname(output)}.`)
  if (existsSync(output) && !force) throw new UserError(`${output} exists. Add --force to replace it.`)
}
