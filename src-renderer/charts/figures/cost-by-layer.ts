import { formatPercent, formatScientific } from '#shared/format'
import type { CostPart } from '#shared/meter/breakdown'
import type { Figure, Point } from '../figure'
import { linearScale, percentTick } from '../scales'
import { layerParts } from './by-layer'

export function costByLayer(name: string, { byLayer, doc }: CostPart, flopBudget: number): Figure {
  const [before, ...layers] = byLayer
  const shares = layers.map((compute) => compute / flopBudget)
  const rest = before > 0 ? ` A further ${formatPercent(before / flopBudget)} needs no weights.` : ''
  const columns = [
    { name: 'C/B', values: shares },
    { name: 'C', values: layers },
  ]
  return {
    title: `${name}, by layer`,
    caption: (doc ?? 'Work counts at the deepest layer whose weights it needs.') + rest,
    ...layerParts(columns, (value) =>
      value! < 1 ? percentTick(Number(value!.toPrecision(3))) : formatScientific(value),
    ),
    y: linearScale('C/B', [0, Math.max(...shares) || 0.001], percentTick),
    marks: [
      {
        kind: 'boxes',
        ink: 'blue',
        corners: shares.map((share, layer): [Point, Point] => [
          [layer + 0.62, 0],
          [layer + 1.38, share],
        ]),
      },
    ],
  }
}
