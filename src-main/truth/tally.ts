/**
 * What has been sampled of one MLP so far, and what to sample next. A wave is a set of replicates, each
 * with its own rotation of the same number of bases, so their spread measures the wave's noise. The next
 * wave follows from the tally and the target alone, so a bake does not depend on how it was spread or resumed.
 */
import type { Shape } from '#shared/contest/rounds'
import { spreadOf, traceOfSquare } from '#shared/contest/spread'
import { truthGroupCount, type Truth } from '#shared/contest/truth'
import { designDimension } from './sampling/design'
import type { Piece } from './sampling/sampler'
import { addInto, meanOf, meanSquareOf, rowsOf } from './sampling/vectors'

export interface Tally {
  waves: number
  points: number
  /** Each layer's means, then the last layer's mean squares. */
  means: Float64Array | Float32Array
  /** `[group][width]` */
  groups: Float64Array | Float32Array
  /** The replicates' spread, which `floorsOf` corrects. */
  noiseFloors: number[]
  /** From the pilot. */
  variances: number[]
}

export type Target = { samples: number } | { noiseFloor: number }

export interface Wave {
  index: number
  bases: number
}

/**
 * Plain samples that a point is usually worth, before there is a measurement. The design removes more of a
 * shallow network's variance, and of a narrow one's. It is a fit to shapes from 64×8 to 1024×16.
 */
export function usualWorth({ width, depth }: Shape): number {
  return 0.8 + 13 / depth + Math.min(1, (7 * depth) / width)
}
/** A first wave hopes for this much more, since a second costs less than too many points. */
const hope = 1.15
/** A second or two of one core. */
const pieceFlops = 2 ** 40

export function emptyTally({ width, depth }: Shape, variances: number[]): Tally {
  const means = new Float64Array((depth + 1) * width)
  const groups = new Float64Array(truthGroupCount * width)
  return { waves: 0, points: 0, means, groups, noiseFloors: variances.map(() => 0), variances }
}

function finalVariance({ points, means, groups, variances }: Tally): number {
  if (points === 0) return variances.at(-1)!
  const [last, squares] = rowsOf(means, groups.length / truthGroupCount).slice(-2)
  return Math.max(0, meanOf(squares) - meanSquareOf(last))
}

/**
 * A floor that is measured too high earns more points, and one too low ends the bake. So once a measurement
 * has sized a wave, the spread reads low: to first order, by twice its own relative variance. The last layer
 * decides, and an earlier one shares less of its luck.
 */
function floorsOf({ waves, points, groups, noiseFloors }: Tally): number[] {
  if (waves < 2) return noiseFloors
  const width = groups.length / truthGroupCount
  const spread = spreadOf(rowsOf(groups, width))
  const replicates = replicatesInWave({ width })
  const wholeWaves = points / (replicates * pointsIn({ width }, designDimension(width) / 2))
  const freedom = (replicates - 1) * Math.max(1, wholeWaves)
  const relativeVariance = (2 * traceOfSquare(spread)) / spread.trace ** 2 / freedom || 0
  return noiseFloors.map(
    (floor, layer) => floor * (1 + (2 * relativeVariance * (layer + 1)) / noiseFloors.length),
  )
}

export function truthOf(tally: Tally, reused: boolean): Truth {
  const width = tally.groups.length / truthGroupCount
  const variance = finalVariance(tally)
  const noiseFloors = floorsOf(tally)
  const floor = noiseFloors.at(-1)!
  return {
    means: new Float64Array(tally.means.subarray(0, -width)),
    noiseFloors,
    groups: rowsOf(tally.groups, width).map((group) => new Float64Array(group)),
    finalVariance: variance,
    variances: tally.variances.with(-1, variance),
    samples: floor > 0 ? Math.floor(variance / floor) : tally.points,
    reused,
  }
}

/** How many more points the target should take; 0 once it is met. */
export function pointsWanted(shape: Shape, tally: Tally, target: Target): number {
  const variance = finalVariance(tally)
  if (tally.points === 0)
    return Math.max(
      1,
      ('samples' in target ? target.samples : variance / target.noiseFloor) / usualWorth(shape),
    )
  const floor = floorsOf(tally).at(-1)!
  const wanted = 'samples' in target ? variance / target.samples : target.noiseFloor
  if (floor <= wanted || variance === 0) return 0
  // A long way is approached from below, since the floor is itself an estimate. A short one is overshot a little.
  const shortfall = floor / wanted - 0.99
  return tally.points * shortfall * (shortfall > 1 ? 0.85 : 1.1)
}

/** A narrow network's noise lies in few directions, so it takes more replicates to measure. */
function replicatesInWave({ width }: Pick<Shape, 'width'>): number {
  return (designDimension(width) > 256 ? 1 : 2) * truthGroupCount
}

export function pointsIn({ width }: Pick<Shape, 'width'>, bases: number): number {
  return 2 * designDimension(width) * bases
}

/** The next wave, and then the whole waves that will very likely follow it, which may be started early. */
export function* comingWaves(shape: Shape, tally: Tally, target: Target): Generator<Wave> {
  const allBases = designDimension(shape.width) / 2
  const points = pointsWanted(shape, tally, target) / (tally.points === 0 ? hope : 1)
  const bases = Math.ceil(points / (replicatesInWave(shape) * pointsIn(shape, 1)))
  if (bases > 0) yield { index: tally.waves, bases: Math.min(bases, allBases) }
  const likelyWaves = Math.floor((0.7 * bases) / allBases)
  for (let ahead = 1; ahead < likelyWaves; ahead++) yield { index: tally.waves + ahead, bases: allBases }
}

/** Roughly how many pieces can be sampled side by side. */
export function piecesWanted(shape: Shape, tally: Tally, target: Target): number {
  const whole = piecesOf(shape, { index: 0, bases: designDimension(shape.width) / 2 })
  return Math.max(truthGroupCount, pointsWanted(shape, tally, target) / pointsIn(shape, whole[0].bases))
}

export function piecesOf(shape: Shape, { index, bases }: Wave): Piece[] {
  const flops = pointsIn(shape, bases) * 2 * shape.width ** 2 * shape.depth
  const parts = Math.min(bases, Math.ceil(flops / pieceFlops))
  const border = (part: number): number => Math.floor((bases * part) / parts)
  return Array.from({ length: replicatesInWave(shape) * parts }, (_, at) => {
    const firstBasis = border(at % parts)
    return {
      wave: index,
      replicate: Math.floor(at / parts),
      firstBasis,
      bases: border((at % parts) + 1) - firstBasis,
    }
  })
}

/** `results` are the means of `piecesOf(shape, wave)`, in its order. */
export function withWave(shape: Shape, tally: Tally, wave: Wave, results: readonly Float32Array[]): Tally {
  const { width, depth } = shape
  const count = replicatesInWave(shape)
  const replicates = Array.from({ length: count }, () => new Float64Array(tally.means.length))
  piecesOf(shape, wave).forEach(({ replicate, bases }, at) =>
    addInto(replicates[replicate], results[at], bases / wave.bases),
  )
  const waveMeans = replicates.reduce<Float64Array>(
    (total, means) => addInto(total, means, 1 / count),
    new Float64Array(tally.means.length),
  )

  const points = tally.points + count * pointsIn(shape, wave.bases)
  const kept = tally.points / points
  const added = 1 - kept
  const scaledDown = (values: Float64Array | Float32Array): Float64Array =>
    addInto(new Float64Array(values.length), values, kept)
  const groups = scaledDown(tally.groups)
  const noiseFloors = tally.noiseFloors.map((floor) => kept ** 2 * floor)
  replicates.forEach((means, replicate) => {
    addInto(
      rowsOf(groups, width)[replicate % truthGroupCount],
      rowsOf(means, width)[depth - 1],
      (added * truthGroupCount) / count,
    )
    const deviations = rowsOf(addInto(means, waveMeans, -1), width)
    for (let layer = 0; layer < depth; layer++)
      noiseFloors[layer] += (added ** 2 * meanSquareOf(deviations[layer])) / (count * (count - 1))
  })
  return {
    ...tally,
    waves: tally.waves + 1,
    points,
    means: addInto(scaledDown(tally.means), waveMeans, added),
    groups,
    noiseFloors,
  }
}
