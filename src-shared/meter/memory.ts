/** The memory that a program's export holds, when each array is dropped after its last use. */
import {
  bytesOf,
  isSupplied,
  operandsOf,
  sizeOf,
  VIEW_OPS,
  type ArrayType,
  type Node,
  type NodeId,
  type Program,
} from '../array/program'
import type { Call, Script } from './call'
import { LARGE_BYTES, graderLimits } from './limits'
import { scriptOf } from './script'
import { bufferBytes, buffersFor, largestBufferBytes, productsOf } from './workspaces'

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

/** What flopscope holds while it works on one operation, beside the result. Measured with tracemalloc. */
function scratchBytes(program: Program, node: Call): number {
  const operands = operandsOf(program, node)
  const [first, second] = operands
  const [result, wide] = [bytesOf(node), (array: ArrayType): number => 8 * sizeOf(array.shape)]
  const isPlanned = operands.length > 2 || first === second
  if (node.fused?.kind === 'einsum' && isPlanned) return operands.reduce((total, x) => total + 2 * wide(x), 0)
  switch (node.op) {
    // An einsum is planned on float64 stand-ins for its operands. Its result is then checked for symmetry.
    case 'gram':
      return Math.max(3 * wide(first), 3 * result)
    case 'sandwich':
      return Math.max(2 * wide(first) + 3 * wide(second), 3 * result + bytesOf(second))
    case 'asSymmetric':
      return 3 * result
    // These are evaluated in several float64 steps.
    case 'normCdf':
      return 10 * result
    case 'normPdf':
      return 3 * result
    default:
      return 0
  }
}

export function largestArray(program: Program): Held {
  return scriptOf(program)
    .nodes.map((call) => {
      const buffer = call.fused?.kind === 'strassen' ? largestBufferBytes(call.fused.product) : 0
      return { bytes: Math.max(bytesOf(call), buffer), block: call.block }
    })
    .reduce((largest, held) => (held.bytes > largest.bytes ? held : largest))
}

const bufferTotal = (script: Script): number =>
  buffersFor(productsOf(script)).reduce((total, buffer) => total + bufferBytes(buffer), 0)

/** With the scratch arrays of flopscope, and the buffers of Strassen's method. */
export function exportMemory(program: Program): Held {
  const script = scriptOf(program)
  const { bytes, block } = peakMemory(script, scratchBytes)
  return { bytes: bytes + bufferTotal(script), block }
}

/** Just under the size from which glibc always maps an array apart from its heap. */
export const CHUNK_BYTES = 32e6
/** Three quarters of the address space that `whest run --runner subprocess` allows. */
const MOST_WITH_GAP = 6 * 2 ** 30

/** The process's memory, and the gap in it that `setup()` leaves for the arrays that come and go. */
function addressSpace(program: Program): Held & { gap: number } {
  const { bytes, block } = exportMemory(program)
  const weights = 4 * program.width ** 2 * program.depth
  // The grader's float64 weights stay beside our float32 copy.
  const all = bytes + graderLimits.idleBytes + 2 * weights
  const script = scriptOf(program)
  const passing = bytes - bufferTotal(script) - weights
  // Arrays of mixed sizes leave holes between them, and so need twice their peak.
  const spare = Math.min(passing, MOST_WITH_GAP - all)
  const isWorthIt =
    spare > passing / 4 && script.nodes.some((call) => !call.setup && ownBytes(call) >= LARGE_BYTES)
  return isWorthIt ? { bytes: all + spare, block, gap: passing + spare } : { bytes: all, block, gap: 0 }
}

/** How many chunks `setup()` sets aside, so that large arrays are made and freed with no system call. */
export const heapChunks = (program: Program): number => Math.floor(addressSpace(program).gap / CHUNK_BYTES)

/** With the interpreter, the grader's weights and that gap. */
export const processMemory: (program: Program) => Held = addressSpace

/** The weights, the inputs, and what `setup()` leaves for the estimate, are held throughout. */
export function peakMemory(program: Program, scratchOf: typeof scratchBytes = () => 0): Held {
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
    const bytes = live + scratchOf(program, node)
    if (bytes > peak.bytes) peak = { bytes, block: node.block }
    if (lastUse[id] < Infinity) freedAfter[lastUse[id]] += ownBytes(node)
    live -= freedAfter[id]
  })
  return peak
}
