/** A look at about a thousand points, which scales the int8 copy and decides whether it pays on this machine. */
import type { Shape } from '#shared/contest/rounds'
import type { TruthMethod } from '#shared/contest/truth'
import { UserError } from '#shared/errors'
import type { Backend, Data } from '../../backends/backend'
import type { Design } from './design'
import { cpuBatchRows as rows, prepareSurveyForward, type SurveyForward } from './forward'
import { Int8Forward } from './int8-forward'
import { codingOf, neuronBlock, type LayerSurvey } from './quantise'
import { addInto, meanOf, meanSquareOf, rowsOf } from './vectors'

export interface Pilot {
  /** Absent where float32 alone is faster. */
  copy?: Int8Forward
  /** The share of points that go through the float32 network. */
  checkedShare: number
  /** Each layer's variance, averaged over its neurons. */
  variances: number[]
  secondsPerPoint: number
}

interface Setting {
  backend: Backend
  mlp: Shape
  weights: readonly Float32Array[]
  design: Design
  /** A rotated first matrix that no piece uses. */
  first: Float32Array
  method?: TruthMethod
}

interface Survey {
  layers: LayerSurvey[]
  /** The last layer on further rows, which the copy's scales have not seen. */
  heldOut: Data
  /** For one point. */
  exactSeconds: number
}

const surveyedRows = 1024
/**
 * What the copy is assumed to cost beside float32 in choosing the share to check. The optimum is flat,
 * and a measured cost would make the result depend on timing.
 */
const nominalCost = 0.18
/** About what the design leaves of a point's variance. It leaves all of the copy's rounding noise. */
const designVariance = 0.4
/** A neuron is left out where the noise that this adds costs less than the time that it saves. */
const negligibleOverDepth = 0.05

export async function runPilot(setting: Setting): Promise<Pilot> {
  const { backend, mlp, weights, design, first, method } = setting
  const copyCanRun = backend.name === 'cpu' && mlp.depth > 1 && mlp.width >= neuronBlock
  if (method === 'int8' && !copyCanRun)
    throw new UserError(
      `The int8 method needs the cpu back end, two layers, and a width of ${neuronBlock} or more.`,
    )

  const { layers, heldOut, exactSeconds } = await survey(setting)
  const variances = layers.map(({ means, meanSquares }) =>
    Math.max(0, meanOf(meanSquares) - meanSquareOf(means)),
  )
  const plain = { checkedShare: 1, variances, secondsPerPoint: exactSeconds }
  // Under this width the copy's overheads eat its gain.
  if (method === 'float32' || !copyCanRun || (!method && mlp.width < 64)) return plain

  const finalVariance = variances.at(-1)!
  const codings = layers.map((layer) => codingOf(layer, (negligibleOverDepth * finalVariance) / mlp.depth))
  const copy = await Int8Forward.prepare(weights, codings, design.dimension, rows)
  await copy.setFirst(first)
  const bytes = design.bytes(surveyedRows, rows, false)
  const clock = new Stopwatch()
  for (let attempt = 0; attempt < 3; attempt++) await clock.time(() => copy.totals(bytes))
  const copySeconds = clock.leastSeconds / rows
  const noise =
    varianceOfGap(heldOut, await copy.lastLayer(bytes), mlp.width) / (designVariance * finalVariance)
  const checkedShare = Math.min(1, Math.max(0.02, Math.sqrt(noise * nominalCost) || 1))
  const secondsPerPoint = copySeconds + checkedShare * exactSeconds
  if (method === 'int8' || secondsPerPoint * (1 + noise * (1 / checkedShare - 1)) < exactSeconds)
    return { copy, checkedShare, variances, secondsPerPoint }
  await copy.dispose()
  return plain
}

async function survey({ backend, mlp, weights, design, first }: Setting): Promise<Survey> {
  const forward = await prepareSurveyForward(backend, mlp, design.dimension, rows)
  const [means, meanSquares, peaks] = [0, 1, 2].map(() => new Float64Array(mlp.depth * mlp.width))
  const clock = new Stopwatch()
  const run = (row: number): ReturnType<SurveyForward['run']> =>
    clock.time(() => forward.run(weights, { points: design.floats(row, rows), first }))
  for (let row = 0; row < surveyedRows; row += rows) {
    const batch = await run(row)
    addInto(means, batch.sums, 1 / surveyedRows)
    addInto(meanSquares, batch.squares, 1 / surveyedRows)
    batch.peaks.forEach((peak, at) => (peaks[at] = Math.max(peaks[at], peak)))
  }
  const { last } = await run(surveyedRows)
  await forward.dispose()
  const [meanRows, squareRows, peakRows] = [means, meanSquares, peaks].map((all) => rowsOf(all, mlp.width))
  return {
    layers: meanRows.map((row, layer) => ({
      means: row,
      meanSquares: squareRows[layer],
      peaks: peakRows[layer],
    })),
    heldOut: last,
    exactSeconds: clock.leastSeconds / rows,
  }
}

/** The variance of a − b over the rows, averaged over the columns. */
function varianceOfGap(a: Data, b: Float32Array, width: number): number {
  const gaps = addInto(new Float64Array(a), b, -1)
  const meanGaps = new Float64Array(width)
  for (const row of rowsOf(gaps, width)) addInto(meanGaps, row, width / gaps.length)
  return meanSquareOf(gaps) - meanSquareOf(meanGaps)
}

/** Keeps the shortest time, which is the one least disturbed by other work. */
class Stopwatch {
  leastSeconds = Infinity

  async time<Result>(work: () => Promise<Result>): Promise<Result> {
    const start = performance.now()
    const result = await work()
    this.leastSeconds = Math.min(this.leastSeconds, (performance.now() - start) / 1000)
    return result
  }
}
