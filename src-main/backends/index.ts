/** Chooses and opens a back end. Each loads only when it is asked for. */
import { availableParallelism } from 'node:os'
import type { Program } from '#shared/array/program'
import { UserError, messageOf } from '#shared/errors'
import type { Backend, BackendName, Data, GpuLink, RunInput } from './backend'
import { dawn } from './gpu/dawn'
import { referenceBackend } from './reference'

export * from './backend'

export type BackendChoice = BackendName | 'auto'

export interface BackendOptions {
  /** For the CPU back end. All cores by default. */
  threads?: number
  /** Dawn in this process by default. */
  gpu?: GpuLink
}

export interface BackendStatus {
  name: BackendName
  available: boolean
  detail: string
}

/** `auto` takes a real GPU, and never a software adapter. */
export async function resolveBackend(
  choice: BackendChoice,
  { gpu = dawn }: BackendOptions = {},
): Promise<BackendName> {
  if (choice !== 'auto' && choice !== 'gpu') return choice
  try {
    const { isSoftware } = await gpu.adapter()
    return choice === 'auto' && isSoftware ? 'cpu' : 'gpu'
  } catch (error) {
    if (choice === 'auto') return 'cpu'
    throw new UserError(`The GPU back end cannot start: ${messageOf(error)}. Use the cpu back end.`)
  }
}

export async function openBackend(choice: BackendChoice, options: BackendOptions = {}): Promise<Backend> {
  const { threads = availableParallelism(), gpu = dawn } = options
  const name = await resolveBackend(choice, options)
  if (name === 'reference') return referenceBackend
  if (name === 'gpu') return gpu.open()
  const { openCpu } = await import('./cpu')
  return openCpu(threads)
}

/** Opens each back end, to say which work on this machine. */
export function describeBackends({ gpu = dawn }: BackendOptions = {}): Promise<BackendStatus[]> {
  const probes: Record<BackendName, () => Promise<string>> = {
    async cpu() {
      await (await openBackend('cpu', { threads: 1 })).dispose()
      const { env } = await import('onnxruntime-node')
      return `onnxruntime ${env.versions.node} on ${availableParallelism()} cores`
    },
    async gpu() {
      const { name, isSoftware } = await gpu.adapter()
      return isSoftware ? `${name}: a software adapter, which auto passes over` : name
    },
    reference: async () => 'plain float64, for checking',
  }
  return Promise.all(
    (Object.keys(probes) as BackendName[]).map((name) =>
      probes[name]().then(
        (detail) => ({ name, available: true, detail }),
        (error) => ({ name, available: false, detail: messageOf(error) }),
      ),
    ),
  )
}

/** A program's output on one MLP. */
export async function evaluate(
  program: Program,
  input: RunInput,
  choice: BackendChoice = 'reference',
): Promise<Data> {
  const backend = await openBackend(choice)
  try {
    const prepared = await backend.prepare(program, { wanted: [program.output] })
    const values = await prepared.run(input).finally(() => prepared.dispose())
    return values.get(program.output)!
  } finally {
    await backend.dispose()
  }
}
