import { openBackend, type Backend, type BackendChoice } from '../../backends/index'
import type { TaskContext } from './task'

const opened = new Map<string, Backend>()

/** A process opens each back end once, and its tasks share it. */
export async function backendFor(choice: BackendChoice, { threads }: TaskContext): Promise<Backend> {
  const key = `${choice} ${threads}`
  if (!opened.has(key)) opened.set(key, await openBackend(choice, { threads }))
  return opened.get(key)!
}
