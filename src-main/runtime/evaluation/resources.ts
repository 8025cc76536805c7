/** How to spread a program over a machine: separate processes are quickest, but each needs its own memory. */
import { totalmem } from 'node:os'
import { bytesOf, type Program } from '#shared/array/program'
import { UserError } from '#shared/errors'
import { formatBytes } from '#shared/format'
import { peakMemory } from '#shared/meter/memory'

/** Of the machine's memory, for all the processes of a job together. */
const sharedPart = 1 / 3
const idleProcessBytes = 150e6
/** A back end holds some arrays twice, and leaves gaps between others. */
const overhead = 1.25
const largestArrayBytes = 2 ** 31

function machineBytes(): number {
  return Math.min(totalmem(), process.constrainedMemory() || Infinity)
}

const measured = new WeakMap<Program, number>()

/** The memory that one process needs to run it. Throws if this machine cannot. */
export function processBytes(program: Program): number {
  if (!measured.has(program)) measured.set(program, measure(program))
  return measured.get(program)!
}

function measure(program: Program): number {
  const huge = program.nodes.find((node) => bytesOf(node) > largestArrayBytes)
  if (huge)
    throw new UserError(
      `Block "${huge.block}" makes an array of ${formatBytes(bytesOf(huge))}, and the limit is ${formatBytes(largestArrayBytes)}.`,
    )
  // Without the scratch arrays of flopscope and of Strassen's method, which our back ends do not make.
  const live = peakMemory(program).bytes
  if (live > machineBytes())
    throw new UserError(
      `The pipeline needs ${formatBytes(live)} of memory, and this machine has ${formatBytes(machineBytes())}.`,
    )
  return idleProcessBytes + overhead * live
}

export interface Spread {
  processes: number
  threads: number
}

export function spread(cores: number, tasks: number, bytes: number): Spread {
  const mostProcesses = Math.max(1, Math.floor((sharedPart * machineBytes()) / bytes))
  const threads = Math.max(Math.floor(cores / tasks), Math.ceil(cores / mostProcesses))
  return { processes: Math.floor(cores / threads), threads }
}
