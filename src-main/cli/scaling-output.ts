/** A scaling study as the command line shows it. */
import { pathOf } from '#shared/api/method'
import {
  dimensions,
  variedBy,
  type Scaling,
  type ScalingCurve,
  type ScalingPoint,
  type SweepValue,
} from '#shared/api/studies'
import { formatPercent, formatScientific } from '#shared/format'
import { exponentText, measureTitles, omissionOf } from '#shared/scaling-words'
import { formatValue } from '#shared/values'
import { table } from './output'
import { headlineJson } from './run-json'
import { scoreText } from './run-output'

function parametersOf({ request }: Scaling, point: ScalingPoint): [string, SweepValue][] {
  return [
    ...dimensions.filter((name) => request[name]).map((name): [string, number] => [name, point[name]]),
    ...request.axes.map((axis, at): [string, SweepValue] => [pathOf(axis), point.values[at]]),
  ]
}

function curveJson({ over, name, points, leftOut, laws }: ScalingCurve): object {
  const { mse, ...others } = laws ?? {}
  return { over, at: name, points, left_out: leftOut, exponent: null, interval: null, ...mse, ...others }
}

export function scalingJson(scaling: Scaling): object {
  const points = scaling.points.map((point) => ({
    parameters: Object.fromEntries(parametersOf(scaling, point)),
    ...{ width: point.width, depth: point.depth, flop_budget: point.flopBudget },
    ...(point.score
      ? { ...headlineJson(point.score), flops: point.flops, sampling_mse: point.samplingMse }
      : { problem: point.problem }),
  }))
  return {
    ...{ sweep_id: scaling.id, points, best: null, best_run_id: null },
    scaling: scaling.curves.map(curveJson),
    notices: scaling.notices.map(({ message }) => message),
  }
}

function curveText({ over, name, laws }: ScalingCurve): string {
  const title = `Exponents of the ${over}${name && `, at ${name}`}`
  if (!laws) return `${title}: fewer than two points can be used.`
  const rows = Object.entries(laws).map(([measure, law]) => [
    measureTitles[measure as keyof typeof laws],
    exponentText(law),
    law.bends ? 'the points bend, so it holds over this range alone' : '',
  ])
  return `${title}, with 95% intervals\n${table(['', '', ''], rows)}`
}

export function scalingText(scaling: Scaling): string[] {
  const { request, points, curves, notices } = scaling
  const rows = points.map((point) => [
    ...parametersOf(scaling, point).map(([, value]) => formatValue(value)),
    point.score ? scoreText(point.score) : '',
    formatScientific(point.score?.correctedMse),
    formatScientific(point.samplingMse),
    formatScientific(point.flopBudget),
    formatPercent(point.score?.utilization),
    omissionOf(point) ?? '',
  ])
  return [
    table(
      [
        ...variedBy(request).map((name) => `>${name}`),
        'score (95% interval)',
        '>MSE',
        ">sampling's MSE",
        '>B',
        '>C/B',
        '',
      ],
      rows,
    ),
    ...curves.map(curveText),
    [
      'B goes as width² × depth. Plain sampling is given as many FLOPs as the pipeline. More MLPs (--n-mlps) narrow the intervals.',
      ...notices.map(({ message }) => message),
    ].join('\n'),
  ]
}
