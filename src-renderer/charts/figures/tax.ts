import { formatFactor, formatPercent, formatScientific } from '#shared/format'
import { FREE_SHARE } from '#shared/meter/bill'
import type { Figure, Mark, Point } from '../figure'
import { fixedScale, linearScale, percentTick, range } from '../scales'
import { note } from './parts'

export interface Tax {
  /** The pipeline's C/B, if it has a bill. */
  utilization: number | null
  /** Its raw MSE. Without one, the figure shows the multiplier alone. */
  mse: number | null
}

function advice(utilization: number | null): string {
  if (utilization === null) return ''
  if (utilization > 1)
    return `At ${formatPercent(utilization)} the pipeline is over budget, and its predictions are zeroed.`
  if (utilization <= FREE_SHARE)
    return `At ${formatPercent(utilization)}, ${formatPercent(FREE_SHARE - utilization)} of the budget is still free.`
  return `At ${formatPercent(utilization)} the MSE must be ${formatFactor(utilization / FREE_SHARE)}× lower than at 10% to pay for itself.`
}

/** The score against C/B, with the raw MSE held fixed. */
export function tax({ utilization, mse }: Tax): Figure {
  const hasMse = mse !== null && mse > 0
  const [name, unit] = hasMse ? ['Score', mse] : ['Multiplier', 1]
  const scoreAt = (share: number): number => unit * Math.max(FREE_SHARE, share)
  const x = fixedScale('C/B', 0, 1, percentTick)
  const y = linearScale(name, [0, unit])
  const marks: Mark[] = [
    {
      kind: 'boxes',
      corners: [
        [
          [0, 0],
          [FREE_SHARE, y.max],
        ],
      ],
      ink: 'green',
      opacity: 0.14,
      legend: 'The free 10%',
    },
    {
      kind: 'line',
      points: [0, FREE_SHARE, 1].map((share) => [share, scoreAt(share)]),
      ink: 'blue',
      size: 2.2,
      legend: hasMse ? `MSE held at ${formatScientific(mse)}` : 'max(0.1, C/B)',
    },
  ]
  if (utilization !== null && utilization <= 1) {
    const at: Point = [utilization, scoreAt(utilization)]
    marks.push(
      { kind: 'dots', points: [at], ink: 'text' },
      { ...note(at, 'This pipeline', 'bottom-right'), ink: 'text' },
    )
  }
  return {
    title: 'The tax',
    caption: `The first 10% of the budget is free; beyond it, the score grows in step with compute. ${advice(utilization)}`,
    x,
    y,
    marks,
    tipAt: ([share]) => ({
      title: `C/B ${formatPercent(share)}`,
      rows: [{ label: name, value: formatScientific(scoreAt(share)) }],
    }),
    table: () => ({
      columns: ['C/B', name],
      rows: range(101).map((percent) => [percent / 100, scoreAt(percent / 100)]),
    }),
  }
}
