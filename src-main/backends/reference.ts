/** The plain definition of a program's result: each node in turn, in float64 whatever its dtype. */
import type { Backend } from './backend'
import { multiply } from './host/matrix'
import { hostStep } from './host/run'
import { prepare, type Device } from './plan/prepare'
import { sequence } from './plan/steps'

const device: Device = {
  isExact: true,
  multiply,
  async compile(schedule) {
    const run = sequence(
      schedule,
      schedule.order.map((id) => hostStep(schedule.nodes, id, true)),
    )
    return { run, dispose: async () => {} }
  },
}

export const referenceBackend: Backend = {
  name: 'reference',
  prepare: (program, request) => prepare(program, request, device),
  dispose: async () => {},
}
