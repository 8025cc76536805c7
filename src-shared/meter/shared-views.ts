/** The rows of one array, and its slices that do not overlap, from one call. */
import type { NodeId } from '../array/program'
import { fusedCall, type Call, type Fusion } from './call'

/** Each result has to be released, so a call may give only this many for each one that is wanted. */
const RESULTS_PER_VIEW = 3

type View = Record<'axis' | 'index' | 'start' | 'stop', number>

/** Each one's place among the call's results. */
type Places = Map<NodeId, number>

function cutsFor(views: [NodeId, View][], length: number): [cuts: number[], Places] {
  const [cuts, places] = [[0], new Map<NodeId, number>()]
  for (const [id, { start, stop }] of views.sort(([, a], [, b]) => a.stop - b.stop)) {
    if (start < cuts.at(-1)!) continue
    if (start > cuts.at(-1)!) cuts.push(start)
    places.set(id, cuts.push(stop) - 2)
  }
  return [cuts.filter((cut) => cut > 0 && cut < length), places]
}

function share(calls: Call[], ids: readonly NodeId[]): void {
  const views = ids.map((id): [NodeId, View] => [id, calls[id].attributes as View])
  const { op, inputs } = calls[ids[0]]
  const [{ axis }, { shape }] = [views[0][1], calls[inputs[0]]]
  if (op === 'select' && shape[axis] > RESULTS_PER_VIEW * ids.length) return
  const [cuts, places] =
    op === 'select'
      ? [undefined, new Map(views.map(([id, { index }]) => [id, index]))]
      : cutsFor(views, shape[axis])
  if (places.size < 2) return
  const first = Math.min(...places.keys())
  for (const [id, index] of places) {
    const fused: Fusion = id === first ? { kind: 'views', axis, cuts, index } : { kind: 'view', index }
    calls[id] = fusedCall(calls[id], id === first ? inputs : [first], fused)
  }
}

export function shareViews(calls: Call[]): void {
  const siblings = new Map<number, NodeId[]>()
  calls.forEach((call, id) => {
    const isSimple =
      call.op === 'select' || (call.op === 'slice' && call.attributes.step === 1 && !call.setup)
    if (!isSimple || call.fused || calls[call.inputs[0]].symmetric) return
    const key = call.inputs[0] + calls.length * (2 * call.attributes.axis + Number(call.op === 'select'))
    if (!siblings.get(key)?.push(id)) siblings.set(key, [id])
  })
  for (const ids of siblings.values()) if (ids.length > 1) share(calls, ids)
}
