/** Writes the statements of one Python function. */
import { bytesOf, type Node, type NodeId, type Op } from '../array/program'
import type { Call } from '../meter/call'
import { LARGE_BYTES } from '../meter/limits'
import { atom, expressionOf, repeatedOperand, type Expression } from './expressions'
import type { PythonFunction } from './functions'
import type { Outline, Span } from './outline'
import { oneLine } from './text'
import { Variables, type Holder, type Labels } from './variables'

/** What all the functions of one outline share. */
export interface Module {
  writeLoop: (body: Body, loop: Span) => void
  outline: Outline
  labels: Labels
  functions: ReadonlyMap<Span, PythonFunction>
  globals: ReadonlySet<string>
  /** The text of a value that no step makes: a weight matrix or a table. */
  ambient: (id: NodeId) => string
  shipped: (id: NodeId) => string
}

const LONGEST_INLINE = 64

const SUFFIXES: Partial<Record<Op, string>> = {
  expand: 'axis',
  transpose: 'T',
  square: 'squared',
  cast: 'cast',
  slice: 'part',
}

/** Python must do these in the traced order: one moves the generator on, the other overwrites an array. */
const hasEffect = ({ op }: Node): boolean => op === 'normal' || op === 'withDiagonal'

export class Body {
  readonly lines: string[] = []
  readonly variables: Variables
  /** Values that must outlive their readers here, because another call or turn has more. */
  readonly pinned = new Set<NodeId>()
  /** Names that stand in for literals, by index in the outline. */
  readonly literals = new Map<number, string>()
  /** Loop variables, each kept for the value that replaces it once `previous` has been read for the last time. */
  readonly successors = new Map<NodeId, { name: string; previous: NodeId }>()
  /** The name of each value that has one. */
  readonly texts = new Map<NodeId, string>()
  /** For each step that stacks a value from every turn of a loop, the list that the turns append to. */
  readonly stackLists = new Map<number, string>()
  depth = 0
  /** Expressions that wait to be written inside their one reader. */
  private readonly pending = new Map<NodeId, Expression>()
  /** The last step that has been written or set pending. */
  private step = -1

  constructor(
    readonly module: Module,
    private readonly frame: number,
  ) {
    this.variables = new Variables(module.globals)
  }

  emit(line: string): void {
    this.lines.push(line && '    '.repeat(this.depth) + line)
  }

  label(id: NodeId): string | undefined {
    return this.module.labels.within(this.frame, id) ?? this.module.labels.anywhere(id)
  }

  literal(index: number): string {
    return this.literals.get(index) ?? this.module.outline.literals[index]
  }

  neededUntil(id: NodeId): number {
    return this.pinned.has(id) ? Infinity : this.lastReader(id)
  }

  private lastReader(id: NodeId): number {
    return this.module.outline.readersOf(id).findLast((step) => !this.stackLists.has(step)) ?? -1
  }

  read(id: NodeId): Expression {
    const waiting = this.pending.get(id)
    this.pending.delete(id)
    return waiting ?? atom(this.texts.get(id) ?? this.module.ambient(id))
  }

  /** Keeps these values in variables while `write` runs. */
  pinning(ids: readonly NodeId[], write: () => void): void {
    const added = new Set(ids.filter((id) => !this.pinned.has(id)))
    for (const id of added) this.pinned.add(id)
    write()
    for (const id of added) this.pinned.delete(id)
  }

  /** Makes a variable, or an item of a list, stand for a value for as long as that is needed. */
  adopt(id: NodeId, text: string, until = this.neededUntil(id)): void {
    this.texts.set(id, text)
    if (/^\w+$/.test(text)) this.variables.hold(text, this.holderOf(id, until))
  }

  private holderOf(id: NodeId, until = this.neededUntil(id)): Holder {
    const isLarge = bytesOf(this.module.outline.program.nodes[id]) >= LARGE_BYTES
    return { until, deleteAtDepth: isLarge ? this.depth : undefined }
  }

  /** Gives every pending expression a variable, before something changes what it reads. */
  flush(): void {
    for (const [id, expression] of this.pending) {
      this.emit(`${this.bind(id, this.settled())} = ${expression.text}`)
      this.pending.delete(id)
    }
  }

  /** The earliest step whose operands the pending expression for `id` still has to read. */
  private firstStepOf(id: NodeId): number {
    const { outline } = this.module
    const inlined = outline.program.nodes[id].inputs.filter(
      (input) => outline.stepOf(input) >= 0 && !this.texts.has(input),
    )
    return Math.min(outline.stepOf(id), ...inlined.map((input) => this.firstStepOf(input)))
  }

  private fallbackName({ op, inputs, fused }: Call): string {
    const operand = this.label(inputs[0])
    if (fused?.kind === 'views') return operand ? `${operand}_parts` : 'parts'
    return operand && SUFFIXES[op] ? `${operand}_${SUFFIXES[op]}` : op === 'normal' ? 'draws' : 'term'
  }

  /** Names a value. Variables that no step after `safeAfter` reads may be overwritten. */
  private bind(id: NodeId, safeAfter: number): string {
    const node = this.module.outline.program.nodes[id]
    const successor = this.successors.get(id)
    const name =
      successor && this.lastReader(successor.previous) <= safeAfter
        ? successor.name
        : this.variables.claim(this.label(id) ?? this.fallbackName(node), safeAfter, this.holderOf(id))
    this.texts.set(id, name)
    return name
  }

  /** The last step whose operands have all been read by the statements so far. */
  private settled(): number {
    return Math.min(this.step, ...[...this.pending.keys()].map((id) => this.firstStepOf(id) - 1))
  }

  private assign(ids: readonly (NodeId | undefined)[], text: string): void {
    const settled = this.settled()
    this.emit(`${ids.map((id) => (id === undefined ? '_' : this.bind(id, settled))).join(', ')} = ${text}`)
  }

  private freeSpent(step: number): void {
    this.step = step
    const spent = this.variables.sweep(this.settled(), this.depth)
    if (spent.length) this.emit(`del ${spent.join(', ')}`)
  }

  private canInline(id: NodeId, { text }: Expression): boolean {
    const { outline, labels } = this.module
    const [reader, ...others] = outline.readersOf(id)
    if (others.length || reader === Infinity || this.pinned.has(id) || text.length > LONGEST_INLINE)
      return false
    const user = outline.node(reader)
    const needsVariable =
      repeatedOperand(user) === id || (user.op === 'withDiagonal' && user.inputs[0] === id)
    return !needsVariable && !labels.within(this.frame, id) && user.frame === outline.program.nodes[id].frame
  }

  private writeStep(step: number): void {
    const { outline, shipped } = this.module
    const { nodes } = outline.program
    const [id, node] = [outline.steps[step], outline.node(step)]
    let literal = outline.firstLiteral[step]
    const nextLiteral = (): string => this.literal(literal++)
    if (hasEffect(node)) this.flush()
    const listed = this.stackLists.get(step)
    const operands = listed
      ? [atom(`*${listed}`)]
      : node.inputs.map((input) => (nodes[input].op === 'scalar' ? atom(nextLiteral()) : this.read(input)))
    const expression = expressionOf(node, {
      operands,
      shape: nodes[node.inputs[0]]?.shape ?? [],
      whole: nextLiteral,
      shipped: () => shipped(id),
    })
    this.step = step
    if (node.op === 'withDiagonal') {
      this.emit(expression.text)
      const name = this.bind(id, step)
      if (name !== operands[0].text) this.emit(`${name} = ${operands[0].text}`)
    } else if (node.op !== 'normal' && this.canInline(id, expression)) this.pending.set(id, expression)
    else this.assign([id], expression.text)
  }

  private writeCall(call: Span): void {
    const { outline, functions } = this.module
    const { name, arrayParameters, numberParameters, results, draws } = functions.get(call)!
    if (outline.contains(call, hasEffect)) this.flush()
    const { inputs } = outline.pattern(call)
    const args = [
      ...arrayParameters.map((slot) => this.read(inputs[slot]).text),
      ...numberParameters.map(([offset]) => this.literal(outline.firstLiteral[call.start] + offset)),
      ...(draws ? ['rng'] : []),
    ]
    this.step = call.end - 1
    const targets = results.map((offset) => outline.steps[call.start + offset])
    this.assign(
      targets.map((id) => (this.neededUntil(id) >= call.end ? id : undefined)),
      `${name}(${args.join(', ')})`,
    )
  }

  finish(results: readonly NodeId[]): void {
    const names = results.map((id) => this.read(id).text).join(', ')
    while (this.lines.at(-1)?.startsWith('del ')) this.lines.pop()
    const isJustAssigned = this.lines.at(-1)?.startsWith(`${names} = `)
    this.emit(`return ${isJustAssigned ? this.lines.pop()!.slice(names.length + 3) : names}`)
  }

  write({ items }: Span): void {
    for (const item of items) {
      if (typeof item === 'number') this.writeStep(item)
      else {
        const { kind, name, doc } = this.module.outline.program.frames[item.frame]
        if (kind === 'routine') this.writeCall(item)
        else if (kind === 'loop') this.module.writeLoop(this, item)
        else {
          if (this.lines.length) this.emit('')
          this.emit(`# ${oneLine(`${doc} (${name})`)}`)
          this.write(item)
        }
      }
      this.freeSpent(typeof item === 'number' ? item : item.end - 1)
    }
  }
}
