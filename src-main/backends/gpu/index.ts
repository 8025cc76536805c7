/** The GPU back end. It imports nothing from Node, since in the desktop app it runs in a page. */
import { dispatch, type NodeId } from '#shared/array/program'
import { BAD_INDEX, failureAt, type Backend, type Data } from '../backend'
import { multiply } from '../host/matrix'
import { runOnHost, stored } from '../host/run'
import { indicesFit } from '../layout'
import { prepare, type Runner } from '../plan/prepare'
import type { Schedule } from '../plan/schedule'
import { sequence, type Step } from '../plan/steps'
import type { TileSize } from '../plan/tile-store'
import { fuse } from './fusion'
import { openHalfNetwork } from './half-network'
import { Machine, type Buffer } from './machine'
import { GPU_RULES, needsHost } from './rules'

/** An array that is left whole has under twice this, well within `MAX_ELEMENTS`. */
const TILE_SIZE: TileSize = { elements: 2 ** 22, rows: 1 }

/** A value is copied to the other side when it is first needed there. */
interface Held {
  data?: Data
  buffer?: Buffer
}

function compile(schedule: Schedule): Runner {
  let machine: Machine
  const { nodes, order, wanted } = schedule
  const { fused, reads } = fuse(schedule)
  const dataOf = async (held: Held): Promise<Data> => (held.data ??= await machine.download(held.buffer!))
  const release = ({ buffer }: Held): void => buffer?.delete()

  const onHost =
    (id: NodeId): Step<Held>['run'] =>
    async (values, context) => {
      const inputs: Data[] = []
      for (const input of nodes[id].inputs) inputs.push(await dataOf(values.get(input)!))
      values.set(id, { data: stored(await runOnHost(nodes, id, inputs, context), nodes[id].dtype) })
    }
  const onDevice =
    (id: NodeId): Step<Held>['run'] =>
    async (values) => {
      const node = nodes[id]
      if (node.op === 'take') {
        const [x, indices] = node.inputs
        const fits = indicesFit(values.get(indices)!.data!, nodes[x].shape[node.attributes.axis])
        if (!fits) throw failureAt(node, BAD_INDEX)
      }
      const bufferOf = (input: NodeId): Buffer => {
        const held = values.get(input)!
        return (held.buffer ??= machine.upload(stored(held.data!, 'float32') as Float32Array))
      }
      values.set(id, { buffer: await dispatch(GPU_RULES, node, { machine, nodes, fused, bufferOf }) })
      await machine.keepPace()
    }
  const steps = order
    .filter((id) => !fused.has(id))
    .map((id) => ({
      computes: [id],
      reads: reads.get(id)!,
      run: needsHost(nodes, id) ? onHost(id) : onDevice(id),
    }))
  const runSteps = sequence(schedule, steps, release)

  return {
    async run(given, context, onProgress) {
      // Asked for anew, so that a lost device costs one run.
      machine = await Machine.acquire()
      return machine.exclusively(async () => {
        const values = new Map([...given].map(([id, data]): [NodeId, Held] => [id, { data }]))
        try {
          await runSteps(values, context, onProgress)
          const results = new Map<NodeId, Data>()
          for (const id of wanted) results.set(id, await dataOf(values.get(id)!))
          return results
        } finally {
          values.forEach(release)
        }
      })
    },
    dispose: async () => {},
  }
}

export async function openGpu(tileSize = TILE_SIZE): Promise<Backend> {
  await Machine.acquire()
  return {
    name: 'gpu',
    prepare: (program, request) =>
      prepare(program, request, {
        isExact: false,
        tileSize,
        multiply,
        compile: async (schedule) => compile(schedule),
      }),
    openHalfNetwork,
    dispose: async () => {},
  }
}
