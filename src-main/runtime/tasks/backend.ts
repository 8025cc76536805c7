import type { GpuLink } from '../../backends/backend'
import { connectGpu } from '../../backends/gpu/remote'
import { openBackend, type Backend, type BackendChoice } from '../../backends/index'
import type { TaskContext } from './task'

const opened = new Map<string, Backend>()
let link: GpuLink | undefined

/** Undefined outside Electron, where a process reaches the GPU itself. */
export function gpuLink({ gpu }: TaskContext): GpuLink | undefined {
  return gpu && (link ??= connectGpu(gpu))
}

/** A process opens each back end once, and its tasks share it. */
export async function backendFor(choice: BackendChoice, context: TaskContext): Promise<Backend> {
  const key = `${choice} ${context.threads}`
  if (!opened.has(key))
    opened.set(key, await openBackend(choice, { threads: context.threads, gpu: gpuLink(context) }))
  return opened.get(key)!
}
