/** The one WebAssembly memory of this process, in which every program runs, and the kernels that work on it. */
import { setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'
import { PAGE_BYTES, assemble, newMemory, type Memory } from '#shared/webassembly'
import { LANE_BY_LANE } from './formulas'
import { moduleText, type Kernel, type KernelPlan } from './kernels'

/** A memory cannot shrink, so one that nothing has used for this long is dropped. */
const IDLE_MS = 20_000

export interface Workspace {
  bytes: ArrayBuffer
  /** By number. */
  kernels: readonly Kernel[]
}

const numbers = new Map<string, number>()
const unwritten = new Map<number, KernelPlan>()
const modules: ((host: { memory: Memory }) => Record<number, Kernel>)[] = []

let current: { memory: Memory; kernels: Kernel[]; modules: number } | undefined
let turn: Promise<unknown> = Promise.resolve()
let idleTimer: NodeJS.Timeout | undefined

/** The number of the kernel of this name. It is compiled once, with any others that are new, before the next run. */
export function kernelNamed(name: string, plan: KernelPlan): number {
  if (!numbers.has(name)) {
    unwritten.set(numbers.size, plan)
    numbers.set(name, numbers.size)
  }
  return numbers.get(name)!
}

function open(bytes: number): Workspace {
  if (unwritten.size > 0) modules.push(assemble(moduleText(unwritten)))
  unwritten.clear()
  current ??= { memory: newMemory(0), kernels: [], modules: 0 }
  const { memory, kernels } = current
  while (current.modules < modules.length)
    Object.assign(kernels, modules[current.modules++]({ memory, ...LANE_BY_LANE }))
  const missing = bytes - memory.buffer.byteLength
  if (missing > 0) memory.grow(Math.ceil(missing / PAGE_BYTES))
  return { bytes: memory.buffer, kernels }
}

/** An idle process collects no garbage by itself. */
function release(): void {
  current = undefined
  setFlagsFromString('--expose-gc')
  runInNewContext('gc')()
}

/** One piece of work at a time, with at least this much memory. It holds whatever the last one left. */
export function inWorkspace<Result>(
  bytes: number,
  work: (workspace: Workspace) => Promise<Result>,
): Promise<Result> {
  const result = turn.then(() => {
    clearTimeout(idleTimer)
    return work(open(bytes))
  })
  turn = result.catch(() => {}).then(() => (idleTimer = setTimeout(release, IDLE_MS).unref()))
  return result
}
