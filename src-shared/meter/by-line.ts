/** A Python estimator's measured bill on one MLP, split in four ways. Each adds up to the whole. */
import { sum } from '../contest/statistics'
import { lineLabel, type CallGroup, type Line } from './call-groups'

interface Sum {
  flops: number
  calls: number
}

/** With the FLOPs of the estimator's own functions that it calls. These overlap, and do not add up. */
interface Nested extends Sum {
  withCalled: number
}

export interface LineBill {
  /** In the order of the source. */
  byLine: (Line & Nested & { function: string; operations: string[] })[]
  /** These three are costliest first. */
  byFunction: (Nested & { file: string; function: string })[]
  byFile: (Sum & { file: string })[]
  /** The author's own `flops.namespace` labels. Null is outside them all. */
  byNamespace: (Sum & { namespace: string | null })[]
}

type Frame = CallGroup['stack'][number]

const nowhere: Frame = { file: '(outside its files)', line: 0, function: '' }

/** A comprehension or a lambda belongs to the function around it. */
function framesOf({ stack }: CallGroup): Frame[] {
  const named = stack.map((frame, at) => ({
    ...frame,
    function: stack.slice(at).find((outer) => !outer.function.startsWith('<'))?.function ?? frame.function,
  }))
  return named.length > 0 ? named : [nowhere]
}

/** A group is paid by its first heading, and counts as called from each. */
function tally<Heading extends object>(
  groups: readonly CallGroup[],
  headingsOf: (group: CallGroup) => Heading[],
): (Heading & Nested)[] {
  const rows = new Map<string, Heading & Nested>()
  for (const group of groups) {
    const headings = new Map(headingsOf(group).map((heading) => [JSON.stringify(heading), heading]))
    for (const [at, [key, heading]] of [...headings].entries()) {
      const row = rows.get(key) ?? rows.set(key, { ...heading, flops: 0, calls: 0, withCalled: 0 }).get(key)!
      row.withCalled += group.flops
      if (at > 0) continue
      row.flops += group.flops
      row.calls += group.calls
    }
  }
  return [...rows.values()].sort((a, b) => b.flops - a.flops)
}

const plain = <Row extends Nested>({ withCalled, ...row }: Row): Omit<Row, 'withCalled'> => row

/** `flops` is the meter's own count. Whatever the groups miss of it is listed as outside the files. */
export function billByLine(seen: readonly CallGroup[], flops: number): LineBill {
  const missed = flops - sum(seen.map((group) => group.flops))
  const rest = { stack: [], namespace: null, operation: '', dtype: null, operands: [], calls: 0, checksum: 0 }
  const groups = missed === 0 ? seen : [...seen, { ...rest, flops: missed }]
  const operations = new Map<string, Set<string>>()
  for (const group of groups.toSorted((a, b) => b.flops - a.flops)) {
    const label = lineLabel(framesOf(group)[0])
    operations.set(label, (operations.get(label) ?? new Set<string>()).add(group.operation))
  }
  return {
    byLine: tally(groups, framesOf)
      .map((row) => ({ ...row, operations: [...(operations.get(lineLabel(row)) ?? [])] }))
      .sort((a, b) => a.file.localeCompare(b.file) || a.line - b.line),
    byFunction: tally(groups, (group) => framesOf(group).map(({ line, ...heading }) => heading)),
    byFile: tally(groups, (group) => [{ file: framesOf(group)[0].file }]).map(plain),
    byNamespace: tally(groups, ({ namespace }) => [{ namespace }]).map(plain),
  }
}
