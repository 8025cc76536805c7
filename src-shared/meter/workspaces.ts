/** The buffers that an export's Strassen products share, each at the start of a larger one. */
import { bytesOf, operandsOf, type ArrayType, type DType, type Program } from '../array/program'
import { graderLimits } from './limits'
import { leafSides, levelsOf } from './strassen'

/** Three buffers, one for each pair of sides. */
export interface Workspace {
  levels: number
  dtype: DType
  /** The most that the shortest, the middle and the longest side of a smallest product may be. */
  sides: number[]
}

export function workspaceFor(operands: readonly ArrayType[], levels: number): Workspace {
  return { levels, dtype: operands[0].dtype, sides: leafSides(operands, levels).sort((a, b) => a - b) }
}

export function bufferBytes({ levels, dtype, sides }: Workspace): number[] {
  return sides.map((_, lacking) =>
    bytesOf({ dtype, shape: [7 ** levels, ...sides.toSpliced(lacking, 1)], symmetric: false }),
  )
}

export const totalBytes = (workspaces: readonly Workspace[]): number =>
  workspaces.flatMap(bufferBytes).reduce((total, bytes) => total + bytes, 0)

export const isWithinArrayLimit = (workspace: Workspace): boolean =>
  bufferBytes(workspace).every((bytes) => bytes <= graderLimits.arrayBytes.warn)

/** One workspace for both, where that saves memory. */
function merged(a: Workspace, b: Workspace): Workspace | undefined {
  if (a.levels !== b.levels || a.dtype !== b.dtype) return undefined
  const both = { ...a, sides: a.sides.map((side, at) => Math.max(side, b.sides[at])) }
  return isWithinArrayLimit(both) && totalBytes([both]) <= totalBytes([a, b]) ? both : undefined
}

/** Each marked product fits at least one. All are allocated once, in `setup()`. */
export function workspacesOf(program: Program): Workspace[] {
  const needs = program.nodes
    .filter(levelsOf)
    .map((node) => workspaceFor(operandsOf(program, node), levelsOf(node)))
    .sort((a, b) => totalBytes([b]) - totalBytes([a]))
  const workspaces: Workspace[] = []
  for (const need of needs) {
    const home = workspaces.findIndex((held) => merged(held, need))
    if (home < 0) workspaces.push(need)
    else workspaces[home] = merged(workspaces[home], need)!
  }
  // A product takes the first that fits, and a tight fit is quickest.
  return workspaces.sort((a, b) => totalBytes([a]) - totalBytes([b]))
}
