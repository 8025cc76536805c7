/** The bill's parts as the rows of a table that opens. */
import type { Charge } from '#shared/contest/rounds'
import type { CostPart } from '#shared/meter/breakdown'

/** A part opens into at most this many rows, each at least this share of it, and one more for the rest. */
const [MOST_ROWS, LEAST_SHARE] = [8, 0.005]
const REST = 'All the rest'

export interface CostRow {
  /** Its names from the block down, so it outlasts an edit. */
  key: string
  depth: number
  block: string
  title: string
  part: CostPart
  canOpen: boolean
}

const sumOf = (parts: CostPart[], value: (part: CostPart) => number): number =>
  parts.reduce((sum, part) => sum + value(part), 0)

export function together(name: string, parts: CostPart[]): CostPart {
  const total = (key: keyof Charge): number => sumOf(parts, (part) => part[key])
  return {
    ...{
      kind: 'routine',
      name,
      parts,
      flops: total('flops'),
      calls: total('calls'),
      effectiveCompute: total('effectiveCompute'),
    },
    byLayer: (parts[0]?.byLayer ?? []).map((_, layer) => sumOf(parts, ({ byLayer }) => byLayer[layer])),
  }
}

/** `writeOutLegs` as `Write out legs`. An operation keeps its own name, which the price list has. */
function titleOf({ kind, name }: CostPart): string {
  if (kind === 'operation') return name
  return name
    .replace(/(?<=[a-z\d])[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`)
    .replace(/^./, (letter) => letter.toUpperCase())
}

function shownParts({ name, parts, effectiveCompute }: CostPart): CostPart[] {
  const large = parts
    .slice(0, MOST_ROWS)
    .filter((part) => part.effectiveCompute >= LEAST_SHARE * effectiveCompute)
  if (name === REST || parts.length <= large.length + 1) return parts
  return [...large, together(REST, parts.slice(large.length))]
}

export function costRows(
  blocks: CostPart[],
  isOpen: (row: CostRow) => boolean,
  blockTitle: (id: string) => string,
): CostRow[] {
  function rowsOf(part: CostPart, within?: CostRow): CostRow[] {
    const row: CostRow = {
      key: `${within?.key ?? ''}/${part.kind} ${part.name}`,
      depth: within ? within.depth + 1 : 0,
      block: within?.block ?? part.name,
      title: within ? titleOf(part) : blockTitle(part.name),
      part,
      canOpen: part.parts.length > 0,
    }
    if (!isOpen(row)) return [row]
    return [row, ...shownParts(part).flatMap((inner) => rowsOf(inner, row))]
  }
  return blocks.filter(({ effectiveCompute }) => effectiveCompute > 0).flatMap((block) => rowsOf(block))
}
