/** What all back ends do with a program: skip what is known, add the checks, tile, and run `setup` once. */
import type { NodeId, Program } from '#shared/array/program'
import type { Data, Prepared, Request, Values } from '../backend'
import { Draws } from '../host/draws'
import type { Multiply } from '../host/matrix'
import type { HostContext } from '../host/rules'
import { stored } from '../host/run'
import { addChecks } from './checks'
import { givenTo, narrow, type Schedule } from './schedule'
import type { Sequence } from './steps'
import { tile } from './tile'
import type { TileSize } from './tile-store'

export interface Runner {
  run: Sequence<Data>
  dispose(): Promise<void>
}

export interface Device {
  /** Whether float32 arrays too are held in float64. */
  isExact: boolean
  tileSize?: TileSize
  /** The product that host operations use. */
  multiply: Multiply
  compile(schedule: Schedule): Promise<Runner>
}

export async function prepare(
  program: Program,
  { wanted, known = [] }: Request,
  device: Device,
): Promise<Prepared> {
  const { isExact, tileSize, multiply } = device
  const isKnown = new Set(known.filter((id) => !program.nodes[id].setup))
  const needed = narrow({ nodes: program.nodes, order: [...program.nodes.keys()] }, wanted, (id) =>
    isKnown.has(id),
  )
  const { schedule: checked, verify } = addChecks(needed)
  const whole = tileSize ? tile(checked, tileSize) : checked

  // A scalar is cheaper to repeat than to pass along.
  const isSetup = (id: NodeId): boolean => whole.nodes[id].setup && whole.nodes[id].op !== 'scalar'
  const main = narrow(whole, whole.wanted, isSetup)
  const given = givenTo(main)
  const runner = await device.compile(main)

  async function runSetup(context: HostContext): Promise<Values> {
    const once = await device.compile(narrow(whole, given.filter(isSetup)))
    return once.run(new Map(), context).finally(() => once.dispose())
  }
  let setup: Values | undefined

  return {
    async run({ weights, seed, known: supplied, onProgress }) {
      const isWhole =
        weights.length === program.depth && weights.every(({ length }) => length === program.width ** 2)
      if (!isWhole && needed.order.some((id) => program.nodes[id].op === 'weights')) {
        throw new Error(`The weights are not those of a ${program.width}×${program.depth} network`)
      }
      const context = { weights, draws: new Draws(seed), multiply }
      setup ??= await runSetup(context)
      const values = new Map<NodeId, Data>()
      for (const id of given) {
        const data = isSetup(id) ? setup.get(id) : supplied?.get(id)
        if (!data) throw new Error(`Node ${id} was prepared as known, but the run has no value for it`)
        values.set(id, isExact ? data : stored(data, whole.nodes[id].dtype))
      }
      const results = await runner.run(values, context, onProgress)
      verify(results)
      return new Map(
        wanted.map((id) => [id, isExact ? new Float64Array(results.get(id)!) : results.get(id)!.slice()]),
      )
    },
    dispose: () => runner.dispose(),
  }
}
