/** Groups the routine calls that print alike, so that each group is one Python function. */
import type { Outline, Span } from './outline'
import { firstFree, identifier } from './text'

export interface PythonFunction {
  name: string
  /** The first stands for all. */
  calls: Span[]
  /** Which of the pattern's inputs are parameters. The rest are tables of the routine's own. */
  arrayParameters: number[]
  /** Literals that differ between calls, by offset. Those that always agree share a parameter. */
  numberParameters: number[][]
  /** The steps, by offset, that are read after any of the calls. */
  results: number[]
  draws: boolean
}

/** Groups the indices of the columns whose entries are not all equal, by their entries. */
export function varyingColumns(rows: readonly (readonly string[])[]): number[][] {
  const groups = new Map<string, number[]>()
  rows[0].forEach((first, column) => {
    if (rows.every((row) => row[column] === first)) return
    const key = rows.map((row) => row[column]).join()
    groups.set(key, [...(groups.get(key) ?? []), column])
  })
  return [...groups.values()]
}

function describe(outline: Outline, name: string, calls: Span[]): PythonFunction {
  const { nodes, labels } = outline.program
  const [first] = calls
  const inputs = outline.pattern(first).inputs
  const isOwnTable = (slot: number): boolean =>
    nodes[inputs[slot]].setup &&
    !outline.node(first.start).setup &&
    calls.every((call) => outline.pattern(call).inputs[slot] === inputs[slot]) &&
    nodes[inputs[slot]].frame === first.frame
  const declared = labels.filter(({ frame }) => frame === first.frame).map(({ node }) => node)
  const order = (slot: number): number =>
    declared.includes(inputs[slot]) ? declared.indexOf(inputs[slot]) : declared.length
  const offsets = Array.from({ length: first.end - first.start }, (_, offset) => offset)
  return {
    name,
    calls,
    arrayParameters: [...inputs.keys()]
      .filter((slot) => !isOwnTable(slot))
      .sort((a, b) => order(a) - order(b)),
    numberParameters: varyingColumns(
      calls.map((call) => outline.literalsOf(call).map((at) => outline.literals[at])),
    ),
    results: offsets.filter((offset) =>
      calls.some(({ start, end }) => outline.lastReader(outline.steps[start + offset]) >= end),
    ),
    draws: outline.contains(first, ({ op }) => op === 'normal'),
  }
}

/** The function behind each call. Names are added to `taken`. */
export function groupCalls(outline: Outline, taken: Set<string>): Map<Span, PythonFunction> {
  const groups = new Map<string, Span[]>()
  const visit = (span: Span): void => {
    for (const item of span.items) if (typeof item !== 'number') visit(item)
    if (outline.program.frames[span.frame].kind !== 'routine') return
    const { signature } = outline.pattern(span)
    if (!groups.get(signature)?.push(span)) groups.set(signature, [span])
  }
  visit(outline.root)

  const functions = new Map<Span, PythonFunction>()
  // The fullest form of a routine keeps its plain name; those that the passes trimmed get a number.
  const fullestFirst = [...groups.values()].sort(([a], [b]) => b.end - b.start - (a.end - a.start))
  for (const calls of fullestFirst) {
    const name = firstFree(
      identifier(outline.program.frames[calls[0].frame].name),
      (free) => !taken.has(free),
    )
    taken.add(name)
    const described = describe(outline, name, calls)
    for (const call of calls) functions.set(call, described)
  }
  return functions
}
