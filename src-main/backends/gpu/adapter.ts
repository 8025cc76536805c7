import type { Adapter } from '../backend'

export type AdapterFacts = Pick<
  GPUAdapterInfo,
  'description' | 'vendor' | 'architecture' | 'isFallbackAdapter'
> & {
  features: string[]
}

/** As plain data. Another process runs this function's text, so it names nothing outside itself. */
export function factsOf(adapter: GPUAdapter | null | undefined): AdapterFacts | null {
  if (!adapter) return null
  const { description, vendor, architecture, isFallbackAdapter } = adapter.info
  return { description, vendor, architecture, isFallbackAdapter, features: [...adapter.features] }
}

export function describeAdapter(facts: AdapterFacts | null): Adapter {
  if (!facts) throw new Error('WebGPU finds no adapter on this machine')
  const { description, vendor, architecture, isFallbackAdapter, features } = facts
  return {
    name: description || `${vendor} ${architecture}`.trim() || 'WebGPU',
    isSoftware: isFallbackAdapter,
    hasHalfPrecision: features.includes('shader-f16'),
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
