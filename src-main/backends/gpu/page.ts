/** Hosts the GPU back end in a page, for one process at the other end of a channel. */
import { createBirpc } from 'birpc'
import type { Program } from '#shared/array/program'
import type { Channel } from '#shared/channel'
import {
  NumericalError,
  type Adapter,
  type HalfNetwork,
  type HalfRequest,
  type Prepared,
  type Request,
  type RunInput,
  type Values,
} from '../backend'
import { describeAdapter } from './adapter'
import { openHalfNetwork } from './half-network'
import { openGpu } from './index'

export interface PageFunctions {
  adapter(): Promise<Adapter>
  prepare(handle: number, program: Program, request: Request): Promise<void>
  /** A numerical failure comes back as its message, since an error loses its class on the way. */
  run(handle: number, input: Omit<RunInput, 'onProgress'>): Promise<Values | string>
  /** False where the GPU lacks half precision. */
  openHalfNetwork(handle: number, request: HalfRequest): Promise<boolean>
  setFirst(handle: number, matrix: Float32Array): Promise<void>
  forward(handle: number, wanted: 'totals' | 'lastLayer', points: Uint8Array): Promise<Float32Array>
  dispose(handle: number): Promise<void>
}

export interface CallerFunctions {
  progress(handle: number, fraction: number): void
}

/** Returns what to call once the other process is gone: it stops that process's run and drops its programs. */
export function serveGpu(channel: Channel): () => void {
  const programs = new Map<number, Prepared>()
  const networks = new Map<number, HalfNetwork>()
  const functions: PageFunctions = {
    async adapter() {
      const { navigator } = globalThis as { navigator?: { gpu?: GPU } }
      return describeAdapter((await navigator?.gpu?.requestAdapter())?.info)
    },
    async prepare(handle, program, request) {
      programs.set(handle, await (await openGpu()).prepare(program, request))
    },
    async run(handle, input) {
      const onProgress = (fraction: number): void => {
        if (!programs.has(handle)) throw new Error('The run was stopped')
        void caller.progress(handle, fraction)
      }
      try {
        return await programs.get(handle)!.run({ ...input, onProgress })
      } catch (error) {
        if (error instanceof NumericalError) return error.message
        throw error
      }
    },
    async openHalfNetwork(handle, request) {
      const network = await openHalfNetwork(request)
      if (network) networks.set(handle, network)
      return network !== undefined
    },
    setFirst: (handle, matrix) => networks.get(handle)!.setFirst(matrix),
    forward: (handle, wanted, points) => networks.get(handle)![wanted](points),
    async dispose(handle) {
      for (const held of [programs, networks]) {
        const thing = held.get(handle)
        held.delete(handle)
        await thing?.dispose()
      }
    },
  }
  const caller = createBirpc<CallerFunctions, PageFunctions>(functions, {
    post: (message) => channel.send(message),
    on: (listener) => channel.onMessage(listener),
    eventNames: ['progress'],
  })
  return () => [...programs.keys(), ...networks.keys()].forEach((handle) => void functions.dispose(handle))
}
