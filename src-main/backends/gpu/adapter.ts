import type { Adapter } from '../backend'

export type AdapterInfo = Pick<
  GPUAdapterInfo,
  'description' | 'vendor' | 'architecture' | 'isFallbackAdapter'
>

export function describeAdapter(info: AdapterInfo | null | undefined): Adapter {
  if (!info) throw new Error('WebGPU finds no adapter on this machine')
  const { description, vendor, architecture, isFallbackAdapter } = info
  return {
    name: description || `${vendor} ${architecture}`.trim() || 'WebGPU',
    isSoftware: isFallbackAdapter,
  }
}

/** A laptop offers its weaker GPU by default. */
export const FASTEST = { powerPreference: 'high-performance' } as const

/** gpu.js asks for an adapter by itself, and takes no options. */
export function preferFastest(gpu: GPU): GPU {
  const request = gpu.requestAdapter.bind(gpu)
  return Object.defineProperty(gpu, 'requestAdapter', {
    value: (options?: GPURequestAdapterOptions) => request({ ...FASTEST, ...options }),
  })
}
