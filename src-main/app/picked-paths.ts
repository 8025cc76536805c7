import type { MethodName } from '#shared/api'
import { UserError } from '#shared/errors'
import { listNetworks } from '../interop/networks/library'
import type { Store } from '../store/store'

/** The engine's methods that write into a folder, or run or read a file, each with the field that names it. */
const PATH_FIELDS = new Map<string, string>([
  ['writeExport', 'folder'],
  ['startBake', 'output'],
  ['startDump', 'output'],
  ['startOpenWeights', 'path'],
  ['loadArray', 'path'],
  ['openPython', 'path'],
] satisfies [MethodName, string][])

/** They keep what they are given, and open nothing that it names. */
const ONLY_STORE = new Set<string>(['setSetting', 'saveDraft'] satisfies MethodName[])

/** The files of every suite of the user's own networks, at any depth, so that no new method is overlooked. */
function weightsNamedIn(value: unknown): unknown[] {
  if (typeof value !== 'object' || value === null) return []
  const { kind, files } = value as Record<string, unknown>
  const own = kind === 'weights' && Array.isArray(files) ? files.map((file) => Object(file).path) : []
  return [...own, ...Object.values(value).flatMap(weightsNamedIn)]
}

/**
 * The page may have the engine write, run or read only what the user picked in a native dialog. Weights that are
 * on the Data screen's list were picked earlier, or named on the command line, and may be read again.
 */
export function refuseUnpicked(
  method: string,
  input: unknown,
  picked: readonly string[],
  store: Store,
): void {
  if (method === ('openPythonCopy' satisfies MethodName))
    throw new UserError('Refused: here a Python file must be picked or dropped.')
  const field = PATH_FIELDS.get(method)
  const path = field && Object(input)[field]
  if (path !== undefined && !picked.includes(path))
    throw new UserError('Refused: that path was not picked in a dialog.')
  const weights = ONLY_STORE.has(method) ? [] : weightsNamedIn(input)
  if (weights.length === 0) return
  const allowed = new Set<unknown>([...picked, ...listNetworks(store).map(({ file }) => file.path)])
  if (!weights.every((file) => allowed.has(file)))
    throw new UserError('Refused: those weights were not picked in a dialog. Open them on the Data screen.')
}
