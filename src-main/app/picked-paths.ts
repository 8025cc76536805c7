import type { MethodName } from '#shared/api'
import { UserError } from '#shared/errors'

/** The engine's methods that write into a folder or run a file, each with the field that names it. */
const PATH_FIELDS = new Map<string, string>([
  ['writeExport', 'folder'],
  ['startWriteDataset', 'folder'],
  ['startPythonRun', 'path'],
] satisfies [MethodName, string][])

/** The page may have the engine write or run only what the user picked in a native dialog. */
export function refuseUnpicked(method: string, input: unknown, picked: readonly string[]): void {
  const field = PATH_FIELDS.get(method)
  if (field && !picked.includes(Object(input)[field]))
    throw new UserError('Refused: that path was not picked in a dialog.')
}
