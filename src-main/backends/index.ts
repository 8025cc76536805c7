/** Opens a back end. Each loads only when it is asked for. */
import { availableParallelism } from 'node:os'
import type { Program } from '#shared/array/program'
import { UserError, messageOf } from '#shared/errors'
import {
  HIDDEN_HALF_PRECISION,
  type Backend,
  type BackendName,
  type Data,
  type GpuLink,
  type RunInput,
} from './backend'
import { dawn } from './gpu/dawn'
import { referenceBackend } from './reference'

export * from './backend'

export interface BackendOptions {
  /** For the CPU back end, which also does a GPU's host work. All cores by default. */
  threads?: number
  /** Dawn in this process by default. */
  gpu?: GpuLink
}

export interface BackendStatus {
  name: BackendName
  available: boolean
  detail: string
}

export async function openBackend(name: BackendName, options: BackendOptions = {}): Promise<Backend> {
  const { threads = availableParallelism(), gpu = dawn } = options
  if (name === 'reference') return referenceBackend
  if (name === 'cpu') return (await import('./cpu')).openCpu(threads)
  await gpu.adapter().catch((error) => {
    throw new UserError(`The GPU back end cannot start: ${messageOf(error)}. Use the cpu back end.`)
  })
  // onnxruntime has no build for some machines.
  const host = await openBackend('cpu', { threads }).catch(() => referenceBackend)
  return { ...(await gpu.open(host)), dispose: () => host.dispose() }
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
      const { name, isSoftware, hasHalfPrecision } = await gpu.adapter()
      if (isSoftware) return `${name}: a software adapter, which auto passes over`
      if (hasHalfPrecision) return `${name}, with half precision`
      const isHidden = process.platform === 'linux' && /nvidia/i.test(name)
      return `${name}, without half precision${isHidden ? `. ${HIDDEN_HALF_PRECISION}` : ''}`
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
  name: BackendName = 'reference',
): Promise<Data> {
  const backend = await openBackend(name)
  try {
    const prepared = await backend.prepare(program, { wanted: [program.output] })
    const values = await prepared.run(input).finally(() => prepared.dispose())
    return values.get(program.output)!
  } finally {
    await backend.dispose()
  }
}
