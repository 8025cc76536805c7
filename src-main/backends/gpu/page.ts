/** Hosts the GPU back end in a page, for one process at the other end of a channel. */
import { createBirpc } from 'birpc'
import type { Channel } from '#shared/channel'
import type { Adapter, HalfNetwork, HalfRequest } from '../backend'
import { describeAdapter, factsOf } from './adapter'
import { openHalfNetwork } from './half-network'
import { openGpu } from './index'
import { exchangePrograms, type ProgramFunctions, type Programs } from './programs'

export interface PageFunctions extends ProgramFunctions {
  adapter(): Promise<Adapter>
  /** False where the GPU lacks half precision. */
  openHalfNetwork(handle: number, request: HalfRequest): Promise<boolean>
  setFirst(handle: number, matrix: Float32Array): Promise<void>
  forward(handle: number, wanted: 'totals' | 'lastLayer', points: Uint8Array): Promise<Float32Array>
  closeHalfNetwork(handle: number): Promise<void>
}

/** Returns what to call once the other process is gone: it stops that process's run and drops its programs. */
export function serveGpu(channel: Channel): () => void {
  const programs: Programs = exchangePrograms(
    async (program, request) => (await openGpu(programs)).prepare(program, request),
    () => caller,
  )
  const networks = new Map<number, HalfNetwork>()
  const functions: PageFunctions = {
    ...programs.functions,
    async adapter() {
      const { navigator } = globalThis as { navigator?: { gpu?: GPU } }
      return describeAdapter(factsOf(await navigator?.gpu?.requestAdapter()))
    },
    async openHalfNetwork(handle, request) {
      const network = await openHalfNetwork(request)
      if (network) networks.set(handle, network)
      return network !== undefined
    },
    setFirst: (handle, matrix) => networks.get(handle)!.setFirst(matrix),
    forward: (handle, wanted, points) => networks.get(handle)![wanted](points),
    async closeHalfNetwork(handle) {
      await networks.get(handle)?.dispose()
      networks.delete(handle)
    },
  }
  const caller = createBirpc<ProgramFunctions, PageFunctions>(functions, {
    post: (message) => channel.send(message),
    on: (listener) => channel.onMessage(listener),
    eventNames: ['progress'],
    timeout: -1,
  })
  return () => {
    // A run that waits for its host would otherwise hold the device for ever.
    caller.$close()
    programs.release()
    for (const handle of networks.keys()) void functions.closeHalfNetwork(handle)
  }
}
