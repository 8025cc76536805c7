/** The GPU back end. It imports nothing from Node, since in the desktop app it runs in a page. */
import { dispatch, type NodeId } from '#shared/array/program'
import { BAD_INDEX, failureAt, type Backend, type Data, type Host, type Prepared } from '../backend'
import { multiply } from '../host/matrix'
import { runOnHost, stored } from '../host/run'
import { indicesFit } from '../layout'
import { prepare, type Runner } from '../plan/prepare'
import { sequence, type Step } from '../plan/steps'
import { openHalfNetwork } from './half-network'
import { TUNING, type Tuning } from './limits'
import { Machine, type Buffer } from './machine'
import { planOf, type HostProgram, type Plan } from './plan'
import { GPU_RULES } from './rules'

/** A value is copied to the other side when it is first needed there. */
interface Held {
  data?: Data
  buffer?: Buffer
}

async function compile({ schedule, fused, steps }: Plan, host: Host): Promise<Runner> {
  let machine: Machine
  const { nodes, wanted } = schedule
  const hosted: Prepared[] = []
  const release = ({ buffer }: Held): void => buffer?.delete()

  /** In one round trip. */
  async function dataOf(ids: readonly NodeId[], values: Map<NodeId, Held>): Promise<Data[]> {
    const all = ids.map((id) => values.get(id)!)
    const missing = all.filter(({ data }) => !data)
    if (missing.length > 0) {
      const downloaded = await machine.download(missing.map(({ buffer }) => buffer!))
      missing.forEach((held, at) => (held.data = downloaded[at]))
    }
    return all.map(({ data }) => data!)
  }

  const source =
    (id: NodeId): Step<Held>['run'] =>
    async (values, context) => {
      const data = await runOnHost(nodes, id, await dataOf(nodes[id].inputs, values), context)
      values.set(id, { data: stored(data, nodes[id].dtype) })
    }
  const kernel =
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
  async function onHost({ program, results }: HostProgram, reads: NodeId[]): Promise<Step<Held>['run']> {
    const prepared = await host.prepare(program, { wanted: [...results.values()] })
    hosted.push(prepared)
    return async (values) => {
      const data = await dataOf(reads, values)
      const inputs = Object.fromEntries(reads.map((id, at) => [id, data[at]]))
      const made = await prepared.run({ weights: [], seed: 0, inputs })
      results.forEach((own, id) => values.set(id, { data: stored(made.get(own)!, nodes[id].dtype) }))
    }
  }
  const runnable: Step<Held>[] = []
  for (const step of steps) {
    const { computes, reads } = step
    const run = step.kind === 'host' ? await onHost(step, reads) : { source, kernel }[step.kind](computes[0])
    runnable.push({ computes, reads, run })
  }
  const runSteps = sequence(schedule, runnable, release)

  return {
    async run(given, context, onProgress) {
      // Asked for anew, so that a lost device costs one run.
      machine = await Machine.acquire()
      return machine.exclusively(async () => {
        const values = new Map([...given].map(([id, data]): [NodeId, Held] => [id, { data }]))
        try {
          await runSteps(values, context, onProgress)
          return new Map((await dataOf(wanted, values)).map((data, at) => [wanted[at], data]))
        } finally {
          values.forEach(release)
        }
      })
    },
    async dispose() {
      for (const prepared of hosted.splice(0)) await prepared.dispose()
    },
  }
}

/** Tests pass a `change` under which small arrays take every path. */
export async function openGpu(host: Host, change: Partial<Tuning> = {}): Promise<Backend> {
  const { tileSize, small } = { ...TUNING, ...change }
  await Machine.acquire()
  return {
    name: 'gpu',
    prepare: (program, request) =>
      prepare(program, request, {
        isExact: false,
        tileSize,
        multiply,
        compile: (schedule) => compile(planOf(schedule, small), host),
      }),
    openHalfNetwork,
    dispose: async () => {},
  }
}
