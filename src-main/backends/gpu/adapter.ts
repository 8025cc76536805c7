import type { Adapter } from '../backend'

/** Asked before gpu.js is, because with no adapter that falls back to something far slower and says nothing. */
export async function describeAdapter(gpu: GPU | undefined): Promise<Adapter> {
  const adapter = await gpu?.requestAdapter()
  if (!adapter) throw new Error('WebGPU finds no adapter on this machine')
  const { description, vendor, architecture, isFallbackAdapter } = adapter.info
  return {
    name: description || `${vendor} ${architecture}`.trim() || 'WebGPU',
    isSoftware: isFallbackAdapter,
  }
}
