/** What all back ends do with a program: drop what is not wanted, add the checks, tile, and run `setup` once. */
import { isSupplied, sizeOf, type Node, type NodeId, type Program } from '#shared/array/program'
import type { Data, Prepared, Request, RunInput, Values } from '../backend'
import { Draws } from '../host/draws'
import type { Multiply } from '../host/matrix'
import type { HostContext } from '../host/rules'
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

function checkSupplies(
  { width, depth }: Program,
  supplied: readonly Node[],
  { weights, inputs }: RunInput,
): void {
  const isWhole = weights.length === depth && weights.every(({ length }) => length === width ** 2)
  for (const { op, attributes, shape } of supplied) {
    if (op === 'weights' && !isWhole)
      throw new Error(`The weights are not those of a ${width}×${depth} network`)
    const given = op === 'input' && inputs?.[attributes.name]?.length
    if (op === 'input' && given !== sizeOf(shape))
      throw new Error(
        `The input "${attributes.name}" needs ${sizeOf(shape)} values, and has ${given ?? 'none'}`,
      )
  }
}

export async function prepare(program: Program, { wanted }: Request, device: Device): Promise<Prepared> {
  const { isExact, tileSize, multiply } = device
  const needed = narrow({ nodes: program.nodes, order: [...program.nodes.keys()] }, wanted)
  const supplied = needed.order.map((id) => program.nodes[id]).filter(isSupplied)
  const { schedule: checked, verify } = addChecks(needed)
  const whole = tileSize ? tile(checked, tileSize) : checked

  // One number, however often it stands, is cheaper to repeat than to pass along.
  const isSetup = (id: NodeId): boolean =>
    whole.nodes[id].setup && !['scalar', 'full'].includes(whole.nodes[id].op)
  const main = narrow(whole, whole.wanted, isSetup)
  const runner = await device.compile(main)

  async function runSetup(context: HostContext): Promise<Values> {
    const once = await device.compile(narrow(whole, givenTo(main)))
    return once.run(new Map(), context).finally(() => once.dispose())
  }
  let setup: Values | undefined

  return {
    async run(input) {
      checkSupplies(program, supplied, input)
      const { weights, seed, inputs = {}, onProgress } = input
      const context = { weights, inputs, draws: new Draws(seed), multiply }
      setup ??= await runSetup(context)
      const results = await runner.run(new Map(setup), context, onProgress)
      verify(results)
      return new Map(
        wanted.map((id) => [id, isExact ? new Float64Array(results.get(id)!) : results.get(id)!.slice()]),
      )
    },
    dispose: () => runner.dispose(),
  }
}
