// What one MLP of a program sends between the host and a GPU, from the very plan that the GPU back end runs.
import { sizeOf, type NodeId, type Program } from '#shared/array/program'
import { price } from '#shared/meter/prices'
import { TUNING } from '../src-main/backends/gpu/limits'
import { planOf, type Plan } from '../src-main/backends/gpu/plan'
import { SHARING_OPS } from '../src-main/backends/gpu/rules'
import { multiply } from '../src-main/backends/host/matrix'
import { prepare } from '../src-main/backends/plan/prepare'

export interface Traffic {
  /** The waits for results, by the deepest layer whose weights those results depend on. */
  tripsByLayer: number[]
  bytesUp: number
  bytesDown: number
  /** The operations that the device starts, of which a fused formula is one. */
  kernels: number
  /** At flopscope's prices. */
  hostFlops: number
  deviceFlops: number
}

export async function trafficOf(program: Program): Promise<Traffic> {
  let plan!: Plan
  await prepare(
    program,
    { wanted: [program.output] },
    {
      isExact: false,
      tileSize: TUNING.tileSize,
      multiply,
      async compile(schedule) {
        plan = planOf(schedule, TUNING.small)
        return { run: async (values) => values, dispose: async () => {} }
      },
    },
  )
  const { nodes, order, wanted } = plan.schedule
  const layers = new Map<NodeId, number>()
  const deepest = (ids: readonly NodeId[]): number => Math.max(0, ...ids.map((id) => layers.get(id) ?? 0))
  for (const id of order) {
    const { op, attributes, inputs } = nodes[id]
    layers.set(id, op === 'weights' ? attributes.layer : deepest(inputs))
  }

  const traffic = {
    tripsByLayer: new Array<number>(program.depth).fill(0),
    bytesUp: 0,
    bytesDown: 0,
    kernels: 0,
  }
  const [onDevice, onlyOnDevice] = [new Set<NodeId>(), new Set<NodeId>()]
  const bytesOf = (ids: NodeId[]): number => ids.reduce((bytes, id) => bytes + 4 * sizeOf(nodes[id].shape), 0)
  function download(ids: readonly NodeId[]): void {
    const missing = ids.filter((id) => onlyOnDevice.delete(id))
    if (missing.length > 0) traffic.tripsByLayer[deepest(missing)]++
    traffic.bytesDown += bytesOf(missing)
  }
  for (const { kind, computes, reads } of plan.steps) {
    if (kind === 'host') download(reads)
    if (kind !== 'kernel') continue
    if (!SHARING_OPS.some((op) => op === nodes[computes[0]].op)) traffic.kernels++
    traffic.bytesUp += bytesOf(reads.filter((id) => !onDevice.has(id) && nodes[id].op !== 'scalar'))
    for (const id of [...reads, ...computes]) onDevice.add(id)
    onlyOnDevice.add(computes[0])
  }
  download(wanted)
  const flopsOf = (ids: readonly NodeId[]): number =>
    ids.reduce(
      (flops, id) =>
        flops +
        price(
          nodes[id],
          nodes[id].inputs.map((input) => nodes[input]),
        ),
      0,
    )
  const hostFlops = flopsOf(plan.steps.flatMap(({ kind, computes }) => (kind === 'kernel' ? [] : computes)))
  return { ...traffic, hostFlops, deviceFlops: flopsOf(order) - hostFlops }
}
