import type { Explanation, Swaps } from '#shared/api/explanation'
import {
  changeFinding,
  formatChange,
  formatShare,
  gridOf,
  swapReach,
  shareFinding,
  swapFinding,
  swapText,
} from '#shared/explanation/words'
import { formatCount, formatInterval, formatScientific, missing } from '#shared/format'
import { print, printable, table, type JsonOption } from './output'

const BAR_WIDTH = 24

function jsonOf({ layers, against, swaps, mlpCount, mse, noiseFloor, notes }: Explanation): object {
  const cells = (swaps?.cells ?? []).map(({ isResolved, ...cell }) => ({ ...cell, resolved: isResolved }))
  return {
    ...{ n_mlps: mlpCount, corrected_mse: mse, noise_floor: noiseFloor },
    share_by_layer: layers.map((layer) => layer?.share ?? null),
    interval_by_layer: layers.map((layer) => layer?.interval ?? null),
    mse_by_layer: layers.map((layer) => layer?.mse ?? null),
    against: against && { name: against.name, ...against.whole, by_layer: against.layers },
    swaps: cells.filter(({ layer }) => layer !== null),
    swaps_at_every_layer: cells.filter(({ layer }) => layer === null),
    swap_samples: swaps?.samples ?? null,
    notes,
  }
}

function shareTable({ layers, against }: Explanation): string {
  const largest = Math.max(...layers.map((layer) => Math.abs(layer?.share ?? 0)))
  const rows = layers.map((layer, at) => {
    const [share, changed] = [layer?.share ?? 0, against?.layers[at]]
    return [
      ...[String(at + 1), formatScientific(layer?.mse), formatShare(layer?.share)],
      formatInterval(layer?.interval, formatShare),
      ...(against
        ? [changed ? formatChange(changed.change) : missing, formatInterval(changed?.interval, formatChange)]
        : []),
      (share < 0 ? '░' : '█').repeat(Math.round((BAR_WIDTH * Math.abs(share)) / largest) || 0),
    ]
  })
  return table(['>layer', '>MSE', '>share', '95%', ...(against ? ['>change', '95%'] : []), ''], rows)
}

function swapTable(swaps: Swaps): string {
  const { layers, rows } = gridOf(swaps)
  const lines = layers.map((layer, at) => [
    String(layer ?? 'all'),
    ...rows.map(({ cells: { [at]: cell } }) => (cell ? `${swapText(cell)} ${swapReach(cell)}` : '')),
  ])
  const grid = table(['>layer', ...rows.map(({ value }) => value)], lines)
  return `The last layer's MSE with one true value, over that without:\n${grid}`
}

export function printExplanation(options: JsonOption, explanation: Explanation): void {
  const { name, mlpCount, mse, noiseFloor, against, swaps, notes } = explanation
  print(options, jsonOf(explanation), () => [
    printable(
      `${name} on ${formatCount(mlpCount, 'MLP')}: the last layer's MSE is ${formatScientific(mse)}, with a noise floor of ${formatScientific(noiseFloor)} taken out.`,
    ),
    shareTable(explanation),
    printable([shareFinding(explanation), against && changeFinding(against)].filter(Boolean).join(' ')),
    ...(swaps ? [swapTable(swaps), swapFinding(swaps)] : []),
    ...notes.map(printable),
  ])
}
