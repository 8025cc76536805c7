/** WebGPU in plain Node. Electron's Node cannot read Dawn's results back, so there a page hosts the GPU. */
import type { GpuLink } from '../backend'
import { describeAdapter } from './adapter'

/** gpu.js looks for it on `navigator`. That reference also keeps it alive, or the next kernel would hang. */
async function install(): Promise<GPU> {
  const host = globalThis as { navigator?: { gpu?: GPU } }
  const { create } = await import('webgpu')
  return ((host.navigator ??= {}).gpu ??= create([]))
}

export const dawn: GpuLink = {
  adapter: async () => describeAdapter(await install()),
  async open() {
    await install()
    const { openGpu } = await import('./index')
    return openGpu()
  },
}
