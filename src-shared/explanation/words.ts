/** What the window and the command line both say of an explanation. */
import type { Explanation, SwapCell, Swaps } from '../api/explanation'
import type { Interval } from '../contest/score-types'
import { formatCount, formatInteger, formatInterval, missing } from '../format'

/** Shares may be negative or over 100%. */
export function formatShare(share: number | null | undefined): string {
  return typeof share === 'number' ? `${(Math.round(1000 * share) / 10 + 0).toFixed(1)}%` : missing
}

export const formatChange = (change: number): string => formatShare(change).replace(/^(?=\d)/, '+')

export const formatSwapRatio = (ratio: number): string => ratio.toFixed(ratio < 10 ? 2 : 0)

export function swapText({ ratio, isResolved }: SwapCell): string {
  return ratio === null ? 'fails' : isResolved ? formatSwapRatio(ratio) : '?'
}

/** Half the interval, as `±0.04`. Empty where there is none to show. */
export function swapReach({ ratio, interval, isResolved }: SwapCell): string {
  return isResolved && interval && interval[1] > ratio! ? `±${formatSwapRatio(interval[1] - ratio!)}` : ''
}

/** A row for each value, with a place for each of `layers`. */
export function gridOf({ cells }: Swaps): {
  layers: SwapCell['layer'][]
  rows: { value: string; cells: (SwapCell | undefined)[] }[]
} {
  const layers = [...new Set(cells.map(({ layer }) => layer))].sort(
    (a, b) => (a ?? Infinity) - (b ?? Infinity),
  )
  const rows = [...new Set(cells.map(({ value }) => value))].map((value) => ({
    value,
    cells: layers.map((layer) => cells.find((cell) => cell.value === value && cell.layer === layer)),
  }))
  return { layers, rows }
}

const withInterval = (value: number, interval: Interval | null, format: (value: number) => string): string =>
  interval ? `${format(value)} (${formatInterval(interval, format)})` : format(value)

/** Empty where the shares say nothing. */
export function shareFinding({ half, layers }: Explanation): string {
  if (!half) return ''
  const subject = half.from === half.to ? `Layer ${half.to} makes` : `Layers ${half.from} to ${half.to} make`
  const isUndone = layers.some((layer) => (layer?.interval?.[1] ?? 0) < -0.005)
  const undone = isUndone ? ' A negative share undoes the error of other layers.' : ''
  return `${subject} ${withInterval(half.share, half.interval, formatShare)} of the error.${undone}`
}

export function changeFinding({ name, whole }: NonNullable<Explanation['against']>): string {
  return `Against ${name}, the last layer's MSE changes by ${withInterval(whole.change, whole.interval, formatChange)}.`
}

export function swapFinding({ cells, samples, mlpCount }: Swaps): string {
  const [best] = cells
    .filter(({ layer, interval, isResolved }) => layer !== null && isResolved && (interval?.[1] ?? 1) < 1)
    .filter(({ value }) => !/\.(mean|estimate)($|\+)/.test(value))
    .sort((a, b) => a.ratio! - b.ratio!)
  const unknown = cells.filter(({ ratio, isResolved }) => ratio !== null && !isResolved).length
  return [
    best &&
      `Beside the means, the most is gained by a true ${best.value} at layer ${best.layer}: ×${withInterval(best.ratio!, best.interval, formatSwapRatio)}.`,
    unknown > 0 &&
      `${formatInteger(samples)} samples on ${formatCount(mlpCount, 'MLP')} cannot resolve the ${formatCount(unknown, 'cell')} marked "?". More of either would.`,
    'A swap sees the truth, so it cannot be exported.',
  ]
    .filter(Boolean)
    .join(' ')
}
