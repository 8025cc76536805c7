/** Where a bill goes: each block opened into its routines, and those into operations, layer by layer. */
import { deepestLayers, operandsOf, type Program } from '../array/program'
import type { Charge, Round } from '../contest/rounds'
import { chargeOf, type Bill } from './bill'
import { callsOf, price } from './prices'
import { scriptOf } from './script'

export interface CostPart extends Charge {
  kind: 'block' | 'routine' | 'operation'
  /** A block's id, a routine's name in the exported Python, or an operation. */
  name: string
  /** What a routine does. */
  doc?: string
  /** C by the deepest layer whose weights the work needs. Entry 0 needs none, as drawing points does. */
  byLayer: number[]
  /** They add up to it, costliest first. */
  parts: CostPart[]
}

type Heading = Pick<CostPart, 'kind' | 'name' | 'doc'>

class Tally {
  private readonly sum = { flops: 0, calls: 0 }
  private readonly layers: { flops: number; calls: number }[] = []
  private readonly inner = new Map<string, [Heading, Tally]>()

  add(flops: number, calls: number, layer: number, [heading, ...deeper]: readonly Heading[]): void {
    for (const sum of [this.sum, (this.layers[layer] ??= { flops: 0, calls: 0 })]) {
      sum.flops += flops
      sum.calls += calls
    }
    if (!heading) return
    const key = `${heading.kind} ${heading.name}`
    if (!this.inner.has(key)) this.inner.set(key, [heading, new Tally()])
    this.inner.get(key)![1].add(flops, calls, layer, deeper)
  }

  parts(round: Round): CostPart[] {
    return Array.from(this.inner.values(), ([heading, tally]) => ({
      ...heading,
      ...chargeOf(tally.sum, round),
      byLayer: Array.from({ length: round.depth + 1 }, (_, layer) =>
        tally.layers[layer] ? chargeOf(tally.layers[layer], round).effectiveCompute : 0,
      ),
      parts: tally.parts(round),
    })).sort((a, b) => b.effectiveCompute - a.effectiveCompute)
  }
}

/** A Python estimator is one part, as `bill` has it. Its layers are not known. */
export function breakdown(program: Program, round: Round, bill?: Bill): CostPart[] {
  // A frame follows its parent, and a node its inputs, so one pass over each is enough.
  const routinesAround: Heading[][] = []
  for (const { kind, parent, name, doc } of program.frames) {
    const outer = routinesAround[parent] ?? []
    routinesAround.push(
      kind === 'routine' ? [...outer, { kind, name, doc: doc?.replace(/\s+/g, ' ') }] : outer,
    )
  }
  const layers = deepestLayers(program)
  const whole = new Tally()
  for (const [id, node] of scriptOf(program).nodes.entries()) {
    const operands = operandsOf(program, node)
    const calls = callsOf(node)
    if (node.setup || calls === 0) continue
    whole.add(price(node, operands), calls, layers[id], [
      { kind: 'block', name: node.block },
      ...routinesAround[node.frame],
      { kind: 'operation', name: node.op },
    ])
  }
  const measured = (bill?.byBlock ?? [])
    .filter((part) => bill!.measured?.some(({ block }) => block === part.block))
    .map(({ block, ...charge }): CostPart => ({
      ...{ kind: 'block', name: block, ...charge, parts: [] },
      byLayer: new Array(round.depth + 1).fill(0),
    }))
  return [...measured, ...whole.parts(round)].sort((a, b) => b.effectiveCompute - a.effectiveCompute)
}
