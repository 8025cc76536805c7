/** The memory that a program's export holds, when each array is dropped after its last use. */
import {
  bytesOf,
  isSupplied,
  operandsOf,
  VIEW_OPS,
  type Node,
  type NodeId,
  type Program,
} from '../array/program'
import { levelsOf } from './strassen'
import { bufferBytes, totalBytes, workspacesOf } from './workspaces'

/** From about this size, freeing an array hands its memory back to the system, which is slow. */
export const LARGE_BYTES = 16 * 2 ** 20

export interface Held {
  bytes: number
  /** The block at work at that moment. */
  block: string
}

/** A reshape is left out: numpy copies where it cannot make a view. */
const isView = ({ op }: Node): boolean => VIEW_OPS.has(op) && op !== 'reshape'

function ownBytes(node: Node): number {
  if (isView(node) || node.op === 'withDiagonal') return 0
  return (node.parts ?? [node]).reduce((total, part) => total + bytesOf(part), 0)
}

/** Arrays that one operation makes and drops. */
function scratchBytes(program: Program, node: Node): number[] {
  const operands = operandsOf(program, node)
  if (node.op === 'sandwich') return [bytesOf(operands[1])]
  // flopscope evaluates these in several float64 steps.
  if (node.op === 'normCdf' || node.op === 'normPdf') return [1, 2, 3, 4].map(() => bytesOf(node))
  return []
}

export function largestArray(program: Program): Held {
  const buffer = Math.max(0, ...workspacesOf(program).flatMap(bufferBytes))
  return program.nodes
    .map((node) => ({
      bytes: Math.max(bytesOf(node), ...scratchBytes(program, node), levelsOf(node) && buffer),
      block: node.block,
    }))
    .reduce((largest, held) => (held.bytes > largest.bytes ? held : largest))
}

/** With the scratch arrays of flopscope, and the buffers of Strassen's method. */
export function exportMemory(program: Program): Held {
  const { bytes, block } = peakMemory(program, scratchBytes)
  return { bytes: bytes + totalBytes(workspacesOf(program)), block }
}

/** The weights, the inputs, and what `setup()` leaves for the estimate, are held throughout. */
export function peakMemory(program: Program, scratchOf: typeof scratchBytes = () => []): Held {
  const { nodes, output } = program
  const owner: NodeId[] = []
  const lastUse = nodes.map((_, id) => id)
  nodes.forEach((node, id) => {
    owner[id] = isView(node) || node.op === 'withDiagonal' ? owner[node.inputs[0]] : id
    for (const input of node.inputs) {
      const isKept = isSupplied(nodes[input]) || (nodes[input].setup && !node.setup)
      lastUse[owner[input]] = Math.max(lastUse[owner[input]], isKept ? Infinity : id)
    }
  })
  lastUse[owner[output]] = Infinity

  const freedAfter = nodes.map(() => 0)
  let live = nodes.reduce(
    (total, node, id) =>
      total + (lastUse[id] === Infinity && (node.setup || isSupplied(node)) ? ownBytes(node) : 0),
    0,
  )
  let peak: Held = { bytes: live, block: nodes[0].block }
  nodes.forEach((node, id) => {
    if (lastUse[id] === Infinity && (node.setup || isSupplied(node))) return
    live += ownBytes(node)
    const bytes = scratchOf(program, node).reduce((total, size) => total + size, live)
    if (bytes > peak.bytes) peak = { bytes, block: node.block }
    if (lastUse[id] < Infinity) freedAfter[lastUse[id]] += ownBytes(node)
    live -= freedAfter[id]
  })
  return peak
}
