/**
 * Recovers the source's structure from a flat program: which nodes make up each routine call and loop
 * turn, and which of those would print alike. What a span takes in and gives out is read off the data
 * flow, so it stays right whatever the passes dropped, merged or moved.
 */
import type { Node, NodeId } from '../array/program'
import type { Script } from '../meter/call'
import { hasSupplier } from '../meter/measured'
import { atom, expressionOf } from './expressions'
import { floatLiteral } from './text'

/** A stretch of consecutive steps. A step is a node's place in the order of printing. */
export interface Span {
  frame: number
  start: number
  end: number
  /** Steps, and the spans of inner frames. */
  items: (number | Span)[]
}

export interface Pattern {
  /** Equal for spans whose Python differs in names and numbers alone. */
  signature: string
  /** The values from outside, in order of first use. */
  inputs: NodeId[]
}

export class Outline {
  /** The node at each step. Numbers and weight matrices are not steps: they are written where they are used. */
  readonly steps: NodeId[] = []
  readonly root: Span = { frame: 0, start: 0, end: 0, items: [] }
  /** Every literal, in order. Those of step s start at `firstLiteral[s]`. */
  readonly literals: string[] = []
  readonly firstLiteral: number[] = []
  private readonly templates: string[] = []
  private readonly stepOfNode = new Map<NodeId, number>()
  private readonly readers = new Map<NodeId, number[]>()
  private readonly patterns = new Map<Span, Pattern>()

  /** Outlines either `setup()` or the estimate. `results` are what it must hand on. */
  constructor(
    readonly program: Script,
    setup: boolean,
    results: readonly NodeId[],
  ) {
    // The constant part of a routine is not that routine, so `setup()` spells it out in place.
    const dissolved = new Set<number>()
    for (const node of setup ? program.nodes.filter((candidate) => !candidate.setup) : []) {
      for (let frame = node.frame; frame > 0; frame = program.frames[frame].parent) {
        if (program.frames[frame].kind === 'routine') dissolved.add(frame)
      }
    }
    const spans = new Map([[0, this.root]])
    const spanOf = (frame: number, step: number): Span => {
      if (dissolved.has(frame)) return spanOf(program.frames[frame].parent, step)
      let span = spans.get(frame)
      if (!span) {
        span = { frame, start: step, end: step, items: [] }
        spans.set(frame, span)
        spanOf(program.frames[frame].parent, step).items.push(span)
      }
      return span
    }
    program.nodes.forEach((node, id) => {
      if (node.setup !== setup || node.op === 'scalar' || node.op === 'weights' || hasSupplier(node)) return
      const step = this.steps.push(id) - 1
      this.stepOfNode.set(id, step)
      spanOf(node.frame, step).items.push(step)
      for (let frame = node.frame; frame >= 0; frame = program.frames[frame].parent)
        spanOf(frame, step).end = step + 1
      for (const input of node.inputs) this.addReader(input, step)
      this.addTemplate(node, id)
    })
    this.firstLiteral.push(this.literals.length)
    for (const id of results) this.addReader(id, Infinity)
  }

  private addReader(id: NodeId, step: number): void {
    if (!this.readers.get(id)?.push(step)) this.readers.set(id, [step])
  }

  private addTemplate(node: Node, id: NodeId): void {
    this.firstLiteral.push(this.literals.length)
    const inputs = node.inputs.map((input) => this.program.nodes[input])
    for (const input of inputs)
      if (input.op === 'scalar') this.literals.push(floatLiteral(input.attributes.value))
    const template = expressionOf(node, {
      operands: inputs.map((_, at) => atom(`_${at}`)),
      shape: inputs[0]?.shape ?? [],
      whole: (value) => (this.literals.push(String(value)), '#'),
      shipped: () => `data${id}`,
    })
    this.templates.push(template.text)
  }

  node(step: number): Node {
    return this.program.nodes[this.steps[step]]
  }

  /** -1 for a value that no step makes. */
  stepOf(id: NodeId): number {
    return this.stepOfNode.get(id) ?? -1
  }

  readersOf(id: NodeId): readonly number[] {
    return this.readers.get(id) ?? []
  }

  /** The steps beside a loop that stack one value from each of its turns, in order. */
  stacksOver({ frame, items: turns, end }: Span): number[] {
    const isOver = (step: number): boolean => {
      const { op, inputs, frame: home } = this.node(step)
      const isWithin = (id: NodeId, { start, end }: Span): boolean =>
        start <= this.stepOf(id) && this.stepOf(id) < end
      const isBeside = op === 'stack' && home === this.program.frames[frame].parent
      return (
        isBeside &&
        inputs.length === turns.length &&
        inputs.every((id, turn) => isWithin(id, turns[turn] as Span))
      )
    }
    const readers = this.steps
      .slice((turns[0] as Span).start, (turns[0] as Span).end)
      .flatMap((id) => this.readersOf(id))
    return [...new Set(readers)].filter((step) => step >= end && step < Infinity && isOver(step))
  }

  lastReader(id: NodeId): number {
    return this.readersOf(id).at(-1) ?? -1
  }

  contains({ start, end }: Span, test: (node: Node) => boolean): boolean {
    return this.steps.slice(start, end).some((id) => test(this.program.nodes[id]))
  }

  /** The indices in `literals` of a span's own. */
  literalsOf({ start, end }: Span): number[] {
    const first = this.firstLiteral[start]
    return Array.from({ length: this.firstLiteral[end] - first }, (_, offset) => first + offset)
  }

  pattern(span: Span): Pattern {
    const known = this.patterns.get(span)
    if (known) return known
    const slots = new Map<NodeId, number>()
    const reference = (id: NodeId): string => {
      if (this.program.nodes[id].op === 'scalar') return '#'
      if (this.stepOf(id) >= span.start) return `@${this.stepOf(id) - span.start}`
      if (!slots.has(id)) slots.set(id, slots.size)
      return `$${slots.get(id)}`
    }
    const describe = (item: number | Span): string => {
      if (typeof item === 'number')
        return `${this.templates[item]} ${this.node(item).inputs.map(reference).join()}`
      const { kind, name, index } = this.program.frames[item.frame]
      return `${kind} ${name} ${item === span ? '' : index} {${item.items.map(describe).join(';')}}`
    }
    const pattern = { signature: describe(span), inputs: [...slots.keys()] }
    this.patterns.set(span, pattern)
    return pattern
  }
}
