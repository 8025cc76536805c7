/** What every figure of a few quantities against depth has in common. */
import type { Figure, Style } from '../figure'
import { nearestPlace } from '../layout'
import { countScale, range } from '../scales'

export interface Column {
  name: string
  values: readonly (number | null)[]
  ink?: Style['ink']
}

export function layerParts(
  columns: Column[],
  format: (value: number | null) => string,
): Pick<Figure, 'x' | 'layers' | 'tipAt' | 'table'> {
  const depth = columns[0].values.length
  return {
    x: countScale('Layer', depth),
    layers: { axis: 'x', depth },
    tipAt: ([at]) => {
      const layer = nearestPlace(at, depth)
      const rows = columns.map(({ name, values, ink }) => ({
        label: name,
        value: format(values[layer - 1]),
        ink,
      }))
      return { title: `Layer ${layer}`, rows }
    },
    table: () => ({
      columns: ['Layer', ...columns.map(({ name }) => name)],
      rows: range(depth).map((layer) => [layer + 1, ...columns.map(({ values }) => values[layer])]),
    }),
  }
}
