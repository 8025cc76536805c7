/** The GPU back end as seen from a process whose GPU is in a page; see `serveGpu`. */
import { createBirpc } from 'birpc'
import type { Channel } from '#shared/channel'
import { NumericalError, type Backend, type GpuLink, type RunInput } from '../backend'
import type { CallerFunctions, PageFunctions } from './page'

export function connectGpu(channel: Channel): GpuLink {
  const listeners = new Map<number, RunInput['onProgress']>()
  const page = createBirpc<PageFunctions, CallerFunctions>(
    { progress: (handle, fraction) => listeners.get(handle)?.(fraction) },
    { post: (message) => channel.send(message), on: (listener) => channel.onMessage(listener), timeout: -1 },
  )
  let handles = 0

  const backend: Backend = {
    name: 'gpu',
    async prepare(program, request) {
      const handle = handles++
      await page.prepare(handle, program, request)
      return {
        async run({ onProgress, ...input }) {
          listeners.set(handle, onProgress)
          const result = await page.run(handle, input).finally(() => listeners.delete(handle))
          if (typeof result === 'string') throw new NumericalError(result)
          return result
        },
        dispose: () => page.dispose(handle),
      }
    },
    async openHalfNetwork(request) {
      const handle = handles++
      if (!(await page.openHalfNetwork(handle, request))) return undefined
      return {
        setFirst: (matrix) => page.setFirst(handle, matrix),
        totals: (points) => page.forward(handle, 'totals', points),
        lastLayer: (points) => page.forward(handle, 'lastLayer', points),
        dispose: () => page.dispose(handle),
      }
    },
    dispose: async () => {},
  }
  return { adapter: () => page.adapter(), open: async () => backend }
}
