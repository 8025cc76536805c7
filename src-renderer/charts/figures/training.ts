import type { Look, Training } from '#shared/api/training'
import { formatCount, formatNumber, formatSeconds } from '#shared/format'
import type { Figure, Point } from '../figure'
import { seriesStyle } from '../palette'
import { linearScale } from '../scales'
import { horizontalRule } from './parts'

const CURVES = [
  ['lastLayer', 'Validation MSE, last layer'],
  ['validation', 'Validation loss'],
  ['training', 'Training loss'],
] as const

const times = (share: number): string => `${formatNumber(share, 3)}×`

const stageOf = ({ mlps, step }: Look): string =>
  step === 0 ? `Solved on ${formatCount(mlps, 'MLP')}` : `Step ${step}`

export function trainingCurves({ looks }: Training): Figure {
  const x = linearScale('Seconds', [0, ...looks.map(({ seconds }) => seconds)])
  const shares = looks.flatMap((look) => CURVES.map(([key]) => look[key]))
  const pointsOf = (key: (typeof CURVES)[number][0]): Point[] =>
    looks.flatMap((look): Point[] => (look[key] === null ? [] : [[look.seconds, look[key]]]))
  return {
    title: 'Error while training',
    caption:
      "Over the error at the start, with the truth's noise taken out as far as it is known. Validation chooses the result, so it flatters it.",
    x,
    y: linearScale('Share of the error at the start', [1, ...shares], times),
    marks: [
      horizontalRule(1, x, { dash: 'dashed' }),
      ...CURVES.flatMap(([key, legend], at) =>
        pointsOf(key).length > 0
          ? { kind: 'line' as const, points: pointsOf(key), legend, ...seriesStyle(at) }
          : [],
      ),
    ],
    targets: looks.map((look) => ({
      at: [look.seconds, look.validation],
      tip: {
        title: `${stageOf(look)}, after ${formatSeconds(look.seconds)}`,
        rows: CURVES.flatMap(([key, label]) =>
          look[key] === null ? [] : { label, value: times(look[key]) },
        ),
      },
    })),
    table: () => ({
      columns: ['Seconds', 'MLPs', 'Step', ...CURVES.map(([, label]) => label)],
      rows: looks.map((look) => [look.seconds, look.mlps, look.step, ...CURVES.map(([key]) => look[key])]),
    }),
  }
}
