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
