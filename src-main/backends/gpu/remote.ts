/** The GPU back end as seen from a process whose GPU is in a page; see `serveGpu`. */
import { createBirpc } from 'birpc'
import type { Channel } from '#shared/channel'
import type { Backend, GpuLink, Host } from '../backend'
import type { PageFunctions } from './page'
import { exchangePrograms, type ProgramFunctions, type Programs } from './programs'

export function connectGpu(channel: Channel): GpuLink {
  let host: Host
  const programs: Programs = exchangePrograms(
    (program, request) => host.prepare(program, request),
    () => page,
  )
  const page = createBirpc<PageFunctions, ProgramFunctions>(programs.functions, {
    post: (message) => channel.send(message),
    on: (listener) => channel.onMessage(listener),
    eventNames: ['progress'],
    timeout: -1,
  })
  let handles = 0

  const backend: Backend = {
    name: 'gpu',
    prepare: programs.prepare,
    async openHalfNetwork(request) {
      const handle = handles++
      if (!(await page.openHalfNetwork(handle, request))) return undefined
      return {
        setFirst: (matrix) => page.setFirst(handle, matrix),
        totals: (points) => page.forward(handle, 'totals', points),
        lastLayer: (points) => page.forward(handle, 'lastLayer', points),
        dispose: () => page.closeHalfNetwork(handle),
      }
    },
    dispose: async () => {},
  }
  return {
    adapter: () => page.adapter(),
    async open(newHost) {
      host = newHost
      return backend
    },
  }
}
