import { formatInteger, formatPercent, formatScientific } from '#shared/format'
import type { Bill } from '#shared/meter/bill'
import type { Figure, Mark, Point } from '../figure'
import { linearScale, nameScale, percentTick } from '../scales'

export function costByBlock(bill: Bill, titleOf: (block: string) => string = (block) => block): Figure {
  const shareOfOneFlop = bill.utilization / (bill.effectiveCompute || 1)
  const parts = bill.byBlock
    .map((part) => ({ ...part, name: titleOf(part.block), share: part.effectiveCompute * shareOfOneFlop }))
    .sort((a, b) => b.share - a.share)
  const thickness = Math.min(0.32, parts.length * 0.07)
  const marks: Mark[] = [
    {
      kind: 'boxes',
      ink: 'blue',
      corners: parts.map(({ share }, row): [Point, Point] => [
        [0, row - thickness],
        [share, row + thickness],
      ]),
    },
    {
      kind: 'labels',
      ink: 'text',
      labels: parts.map(({ share }, row) => ({
        at: [share, row],
        text: formatPercent(share),
        side: 'right',
      })),
    },
  ]
  return {
    title: 'Cost by block',
    caption: `Each block's share of the budget. Together they take ${formatPercent(bill.utilization)}.`,
    x: linearScale('C/B', [0, (parts[0]?.share ?? 0.1) * 1.2], percentTick),
    y: nameScale(parts.map(({ name }) => name)),
    marks,
    tipAt: ([, row]) => {
      const part = parts.at(Math.max(0, Math.round(row)))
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
      columns: ['Block', 'Name', 'FLOPs', 'Calls', 'C', 'C/B'],
      rows: parts.map((part) => [
        part.block,
        part.name,
        part.flops,
        part.calls,
        part.effectiveCompute,
        part.share,
      ]),
    }),
  }
}
