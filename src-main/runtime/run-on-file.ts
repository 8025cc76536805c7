import { sha256, stampOf } from '../files/digest'
import type { Watcher } from './jobs'
import { numerics } from './numerics'
import type { Services } from './services'
import type { TaskInput, TaskName, TaskOutput } from './tasks/index'

/** Has a worker read through a file, unless it has done so since the file last changed. The result must be JSON. */
export async function runOnFile<Name extends TaskName>(
  { cache, pool }: Pick<Services, 'cache' | 'pool'>,
  name: Name,
  input: TaskInput<Name> & { path: string },
  { signal, progress }: Pick<Watcher, 'signal'> & Partial<Pick<Watcher, 'progress'>>,
): Promise<TaskOutput<Name>> {
  const key = sha256(JSON.stringify([name, input, stampOf(input.path), numerics()]))
  const known = cache.get(key)
  if (known) return JSON.parse(new TextDecoder().decode(known))
  const result = await pool.run(name, input, { signal, onProgress: progress })
  cache.put([[key, Buffer.from(JSON.stringify(result))]])
  return result
}
