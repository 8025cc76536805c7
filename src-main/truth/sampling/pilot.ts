/** Scales a cheap copy of the network, and decides whether it pays on this machine. */
import type { TruthMethod } from '#shared/contest/truth'
import { UserError } from '#shared/errors'
import { Stopwatch } from '../../runtime/stopwatch'
import { copies, type Copy } from './copy'
import { cpuPace, gpuPace } from './pace'
import type { Rig } from './rig'
import { surveyOf } from './survey'
import { addInto, meanSquareOf, rowsOf } from './vectors'

export interface PilotFindings {
  method: TruthMethod
  /** Each layer's variance, averaged over its neurons. */
  variances: number[]
  /** On one worker. */
  secondsPerPoint: number
  /** Of a point, beside one in float32. The copy's noise makes it less than 1. */
  worth: number
}

export interface Pilot extends PilotFindings {
  /** Absent where float32 alone is faster. */
  copy?: Copy
  /** The share of points that go through the float32 network. */
  checkedShare: number
}

/**
 * What the copy is assumed to cost beside float32 in choosing the share to check. The optimum is flat,
 * and a measured cost would make the result depend on timing.
 */
const nominalCost = 0.18
/** About what the design leaves of a point's variance. It leaves all of the copy's rounding noise. */
const designVariance = 0.4
const leastShare = 0.01
/** Under this width the copy's overheads eat its gain. */
const leastWidth = 64

/** `first` is a rotated first matrix that no piece uses. */
export async function runPilot(
  rig: Rig,
  weights: readonly Float32Array[],
  first: Float32Array,
  asked?: TruthMethod,
): Promise<Pilot> {
  const survey = await surveyOf(rig, weights, first)
  const { variances } = survey
  const isGpu = rig.backend.name === 'gpu'
  const pace = isGpu ? await gpuPace(rig, weights, first) : cpuPace(survey.secondsPerPoint)
  const plain: Pilot = {
    method: 'float32',
    checkedShare: 1,
    worth: 1,
    variances,
    secondsPerPoint: pace.exact,
  }

  const method = asked ?? (rig.shape.width < leastWidth ? 'float32' : isGpu ? 'float16' : 'int8')
  if (method === 'float32') return plain
  const copy = await copies[method].open(rig, weights, survey)
  if (!copy && asked) throw new UserError(`The ${method} method needs ${copies[method].needs}.`)
  if (!copy) return plain

  await copy.setFirst(first)
  const clock = new Stopwatch()
  const gaps = new Float64Array(survey.last)
  for (let variant = 0; variant < copy.variants; variant++)
    addInto(gaps, await clock.time(() => copy.lastLayer(variant)), -1 / copy.variants)
  const noise = varianceOfRows(gaps, rig.shape.width) / (designVariance * variances.at(-1)!)
  const checkCost = 1 / nominalCost + copy.variants - 1
  const checkedShare = Math.min(1, Math.max(leastShare, Math.sqrt(noise / checkCost) || 1))
  const worth = 1 / (1 + (noise * (1 / checkedShare - 1) || 0))
  const secondsPerPoint = await pace.twoLevels(copy, checkedShare, clock.leastSeconds)
  if (asked || secondsPerPoint / worth < pace.exact)
    return { method, copy, checkedShare, worth, variances, secondsPerPoint }
  await copy.dispose()
  return plain
}

/** Averaged over the columns. */
function varianceOfRows(matrix: Float64Array, width: number): number {
  const means = new Float64Array(width)
  for (const row of rowsOf(matrix, width)) addInto(means, row, width / matrix.length)
  return meanSquareOf(matrix) - meanSquareOf(means)
}
