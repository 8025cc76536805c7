import { z } from 'zod'
import type { GpuLink } from '../../backends/backend'
import { connectGpu } from '../../backends/gpu/remote'
import { openBackend, type Backend, type BackendName } from '../../backends/index'
import type { TaskContext } from './task'

/** `auto` is settled before a task is sent. */
export const backendSchema = z.enum(['cpu', 'gpu', 'reference'])

const opened = new Map<string, Backend>()
let link: GpuLink | undefined

/** Undefined outside Electron, where a process reaches the GPU itself. */
export function gpuLink({ gpu }: TaskContext): GpuLink | undefined {
  return gpu && (link ??= connectGpu(gpu))
}

/** A process opens each back end once, and its tasks share it. */
export async function backendFor(name: BackendName, context: TaskContext): Promise<Backend> {
  const key = `${name} ${context.threads}`
  if (!opened.has(key))
    opened.set(key, await openBackend(name, { threads: context.threads, gpu: gpuLink(context) }))
  return opened.get(key)!
}
