import { formatInteger, formatPercent, formatScientific } from '#shared/format'
import type { Bill } from '#shared/meter/bill'
import type { Charge } from '#shared/contest/rounds'
import type { Figure, Mark, Point } from '../figure'
import { linearScale, nameScale, percentTick } from '../scales'

const MOST_BARS = 12

type Part = Charge & { name: string; share: number }

/** The cheapest share one bar where there are too many. */
function barsOf(parts: Part[]): Part[] {
  if (parts.length <= MOST_BARS) return parts
  const rest = parts.slice(MOST_BARS - 1)
  const sum = (key: keyof Charge | 'share'): number => rest.reduce((total, part) => total + part[key], 0)
  return [
    ...parts.slice(0, MOST_BARS - 1),
    {
      name: `${rest.length} others`,
      share: sum('share'),
      flops: sum('flops'),
      calls: sum('calls'),
      effectiveCompute: sum('effectiveCompute'),
    },
  ]
}

export function costByBlock(bill: Bill, titleOf: (block: string) => string = (block) => block): Figure {
  const shareOfOneFlop = bill.utilization / (bill.effectiveCompute || 1)
  const parts = bill.byBlock
    .map((part) => ({ ...part, name: titleOf(part.block), share: part.effectiveCompute * shareOfOneFlop }))
    .sort((a, b) => b.share - a.share)
  const bars = barsOf(parts)
  // On a small network, every share would read "<0.1%".
  const isSlight = bill.utilization < 0.002
  const thickness = Math.min(0.32, bars.length * 0.07)
  const marks: Mark[] = [
    {
      kind: 'boxes',
      ink: 'blue',
      corners: bars.map(({ share }, row): [Point, Point] => [
        [0, row - thickness],
        [share, row + thickness],
      ]),
    },
    {
      kind: 'labels',
      ink: 'text',
      labels: bars.map(({ share, flops }, row) => ({
        at: [share, row],
        text: isSlight ? `${formatScientific(flops)} FLOPs` : formatPercent(share),
        side: 'right',
      })),
    },
  ]
  return {
    title: 'Cost by block',
    caption: `Each block's share of the budget. Together they take ${formatPercent(bill.utilization)}.`,
    x: linearScale('C/B', [0, ...bars.map(({ share }) => share * 1.2)], percentTick),
    y: nameScale(bars.map(({ name }) => name)),
    marks,
    tipAt: ([, row]) => {
      const part = bars.at(Math.max(0, Math.round(row)))
      if (!part) return null
      const rows = [
        { label: 'C/B', value: formatPercent(part.share) },
        { label: 'C', value: formatScientific(part.effectiveCompute) },
        { label: 'FLOPs', value: formatInteger(part.flops) },
        { label: 'Calls', value: formatInteger(part.calls) },
      ]
      return { title: part.name, rows }
    },
    table: () => ({
      columns: ['Block', 'FLOPs', 'Calls', 'C', 'C/B'],
      rows: bars.map((part) => [part.name, part.flops, part.calls, part.effectiveCompute, part.share]),
    }),
  }
}
