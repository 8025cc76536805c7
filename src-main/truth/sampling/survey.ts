/** A look at some hundreds of points in float32. */
import type { Data } from '../../backends/backend'
import { Stopwatch } from '../../runtime/stopwatch'
import { cpuBatchRows as rows, type SurveyForward } from './forward'
import type { Rig } from './rig'
import { mapValues } from './runnable'
import { meanOf, meanSquareOf, rowsOf } from './vectors'

/** Of one layer's neurons. */
export interface LayerSurvey {
  means: Float64Array
  meanSquares: Float64Array
  /** The rest are of the pre-activations. */
  preMeans: Float64Array
  preSpreads: Float64Array
  peaks: Float64Array
  troughs: Float64Array
}

export interface Survey {
  layers: LayerSurvey[]
  /** Each layer's variance, averaged over its neurons. */
  variances: number[]
  /** The last layer on one batch of the design's rows and their antipodes. */
  last: Data
  secondsPerPoint: number
}

export async function surveyOf(
  { shape, design, survey }: Rig,
  weights: readonly Float32Array[],
  first: Float32Array,
): Promise<Survey> {
  // A narrow network's points cost little, and its tails are heavier.
  const count = Math.min(8, Math.ceil(768 / shape.width))
  const clock = new Stopwatch()
  const batches: Awaited<ReturnType<SurveyForward['run']>>[] = []
  for (let batch = 0; batch < count; batch++) {
    const points = design.floats((batch * rows) / 2, rows / 2)
    batches.push(await clock.time(() => survey.run(weights, { points, first })))
  }
  type Name = keyof (typeof batches)[0]
  const folded = (name: Name, fold: (a: number, b: number) => number): Float64Array =>
    batches
      .slice(1)
      .reduce(
        (all, batch) => all.map((value, at) => fold(value, batch[name][at])),
        new Float64Array(batches[0][name]),
      )
  const averaged = (name: Name): Float64Array =>
    folded(name, (a, b) => a + b).map((total) => total / (count * rows))
  const preMeans = averaged('preSums')
  const all: LayerSurvey = {
    means: averaged('sums'),
    meanSquares: averaged('squares'),
    preMeans,
    preSpreads: averaged('preSquares').map((square, at) =>
      Math.sqrt(Math.max(0, square - preMeans[at] ** 2)),
    ),
    peaks: folded('peaks', Math.max),
    troughs: folded('depths', Math.max).map((depth) => -depth),
  }
  const layers = weights.map((_, layer) => mapValues(all, (values) => rowsOf(values, shape.width)[layer]))
  return {
    layers,
    variances: layers.map(({ means, meanSquares }) => Math.max(0, meanOf(meanSquares) - meanSquareOf(means))),
    last: batches[0].last,
    secondsPerPoint: clock.leastSeconds / rows,
  }
}
