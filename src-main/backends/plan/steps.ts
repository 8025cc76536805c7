/** Runs a schedule that a back end has turned into steps, and lets go of each value after its last use. */
import type { NodeId } from '#shared/array/program'
import type { HostContext } from '../host/rules'
import { workOf, type Schedule } from './schedule'

export interface Step<Value> {
  computes: readonly NodeId[]
  reads: readonly NodeId[]
  /** Adds to `values` what later steps read. */
  run(values: Map<NodeId, Value>, context: HostContext): Promise<void>
}

export type Sequence<Value> = (
  values: Map<NodeId, Value>,
  context: HostContext,
  onProgress?: (fraction: number) => void,
) => Promise<Map<NodeId, Value>>

const PROGRESS_STEP = 0.01

/** For a run of steps of this much work each, gives what to call as each ends. */
export function progressOver(
  work: readonly number[],
): (onProgress?: (fraction: number) => void) => (step: number) => void {
  let total = 0
  const done = Float64Array.from(work, (each) => (total += each))
  return (onProgress) => {
    let reported = 0
    return (step) => {
      if (done[step] / total >= reported + PROGRESS_STEP) onProgress?.((reported = done[step] / total))
    }
  }
}

export function sequence<Value>(
  { nodes, wanted }: Schedule,
  steps: readonly Step<Value>[],
  release: (value: Value, id: NodeId) => void = () => {},
): Sequence<Value> {
  const lastUse = new Map<NodeId, number>()
  steps.forEach(({ reads }, at) => reads.forEach((id) => lastUse.set(id, at)))
  for (const id of wanted) lastUse.delete(id)
  const spent = steps.map((): NodeId[] => [])
  lastUse.forEach((at, id) => spent[at].push(id))
  const progressTo = progressOver(
    steps.map(({ computes }) => computes.reduce((work, id) => work + workOf(nodes, id), 0)),
  )

  return async (values, context, onProgress) => {
    const reach = progressTo(onProgress)
    for (const [at, step] of steps.entries()) {
      await step.run(values, context)
      for (const id of spent[at]) {
        release(values.get(id)!, id)
        values.delete(id)
      }
      reach(at)
    }
    return values
  }
}
