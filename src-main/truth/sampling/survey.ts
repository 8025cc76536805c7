/** A look at about a thousand points in float32. */
import type { Data } from '../../backends/backend'
import { cpuBatchRows as rows, type SurveyForward } from './forward'
import type { Rig } from './rig'
import { Stopwatch } from './stopwatch'
import { addInto, meanOf, meanSquareOf, rowsOf } from './vectors'

/** Of one layer's neurons. */
export interface LayerSurvey {
  means: Float64Array
  meanSquares: Float64Array
  peaks: Float64Array
}

export interface Survey {
  layers: LayerSurvey[]
  /** Each layer's variance, averaged over its neurons. */
  variances: number[]
  /** The last layer on a further batch of the design's rows, which `layers` has not seen. */
  heldOut: { firstRow: number; last: Data }
  secondsPerPoint: number
}

const surveyedRows = 1024

export async function surveyOf(
  { shape, design, survey }: Rig,
  weights: readonly Float32Array[],
  first: Float32Array,
): Promise<Survey> {
  const [means, meanSquares, peaks] = [0, 1, 2].map(() => new Float64Array(shape.depth * shape.width))
  const clock = new Stopwatch()
  const run = (row: number): ReturnType<SurveyForward['run']> =>
    clock.time(() => survey.run(weights, { points: design.floats(row, rows), first }))
  for (let row = 0; row < surveyedRows; row += rows) {
    const batch = await run(row)
    addInto(means, batch.sums, 1 / surveyedRows)
    addInto(meanSquares, batch.squares, 1 / surveyedRows)
    batch.peaks.forEach((peak, at) => (peaks[at] = Math.max(peaks[at], peak)))
  }
  const { last } = await run(surveyedRows)
  const [meanRows, squareRows, peakRows] = [means, meanSquares, peaks].map((all) => rowsOf(all, shape.width))
  return {
    layers: meanRows.map((row, layer) => ({
      means: row,
      meanSquares: squareRows[layer],
      peaks: peakRows[layer],
    })),
    variances: meanRows.map((row, layer) => Math.max(0, meanOf(squareRows[layer]) - meanSquareOf(row))),
    heldOut: { firstRow: surveyedRows, last },
    secondsPerPoint: clock.leastSeconds / rows,
  }
}
