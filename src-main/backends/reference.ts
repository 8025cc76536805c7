/** The plain definition of a program's result: each node in turn, in float64 whatever its dtype. */
import type { Backend } from './backend'
import { multiply } from './host/matrix'
import { hostStep } from './host/run'
import { prepare, type Device } from './plan/prepare'
import { sequence } from './plan/steps'

/** In plain loops. Unless it `isExact`, each float32 result is rounded as the fast back ends round it. */
export function plainBackend(isExact: boolean): Backend {
  const device: Device = {
    isExact,
    multiply,
    async compile(schedule) {
      const steps = schedule.order.map((id) => hostStep(schedule.nodes, id, isExact))
      return { run: sequence(schedule, steps), dispose: async () => {} }
    },
  }
  return {
    name: 'reference',
    prepare: (program, request) => prepare(program, request, device),
    dispose: async () => {},
  }
}

export const referenceBackend = plainBackend(true)
