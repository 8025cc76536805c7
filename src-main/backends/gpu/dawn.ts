/** WebGPU in plain Node. Electron's Node cannot read Dawn's results back, so there a page hosts the GPU. */
import { execFile } from 'node:child_process'
import { createRequire } from 'node:module'
import { pathToFileURL } from 'node:url'
import { promisify } from 'node:util'
import type { Adapter, GpuLink } from '../backend'
import { FASTEST, describeAdapter, factsOf, preferFastest } from './adapter'

const PROBE = `
  const gpu = (await import(process.argv[1])).create([])
  console.log(JSON.stringify((${factsOf})(await gpu.requestAdapter(${JSON.stringify(FASTEST)}))))`

/** In a process of its own, since drivers print warnings, hang and crash, and most runs end up on the CPU. */
async function probe(): Promise<Adapter> {
  const library = pathToFileURL(createRequire(import.meta.url).resolve('webgpu')).href
  const args = ['--input-type=module', '--eval', PROBE, library]
  const { stdout } = await promisify(execFile)(process.execPath, args, { timeout: 30_000 }).catch(() => {
    throw new Error("WebGPU's library or the graphics driver does not load")
  })
  return describeAdapter(JSON.parse(stdout.trim().split('\n').at(-1)!))
}

let adapter: Promise<Adapter> | undefined

/** gpu.js looks for WebGPU on `navigator`. That reference also keeps it alive, or the next kernel would hang. */
export async function installDawn(): Promise<void> {
  const { create } = await import('webgpu')
  const host = globalThis as { navigator?: { gpu?: GPU } }
  ;(host.navigator ??= {}).gpu ??= preferFastest(create([]))
}

export const dawn: GpuLink = {
  adapter: () => (adapter ??= probe()),
  async open(host) {
    await installDawn()
    const { openGpu } = await import('./index')
    return openGpu(host)
  },
}
