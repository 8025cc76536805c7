/** Rounds weights to int8, several times over. */
import { declare, four, loop, roundedUp, scratchFor } from '../scratch'
import { channelBlock, type Coding } from './coding'

export interface QuantisedLayer {
  /** `[out][in]` */
  weights: Int8Array
  bias: Int32Array
  /** From each output's integer sum to its byte. */
  scales: Float32Array
}

interface Kernels {
  /** Scales a row in place, and raises each column's `largest` size to it. */
  scaleRow(row: number, rowBytes: number, largest: number, step: number): void
  /**
   * Rounds four rows. Each column's four bytes go to `offset` past its place, and into its total with the
   * weights of `means`.
   */
  roundRows(
    rows: number,
    rowBytes: number,
    means: number,
    columns: number,
    offset: number,
    dither: number,
  ): void
}

/** A sum with this is rounded to a whole number, which stands in its last bits. */
const rounder = `(f32x4.splat (f32.const ${1.5 * 2 ** 23}))`
/** What is kept for each column, as rows from `$columns`. */
const [GAINS, TOTALS, PLACES] = [0, 1, 2]
const row = (first: string, index: number): string =>
  `(i32.add (i32.add ${first} (i32.mul $rowBytes (i32.const ${index}))) $at)`

const openScratch = scratchFor<Kernels>(`
  (func (export "scaleRow") ${declare('param', 'i32', 'row rowBytes largest')} (param $step f32)
    (local $at i32) (local $x v128)
    ${loop(
      'at',
      '$rowBytes',
      16,
      `(v128.store ${row('$row', 0)} (local.tee $x (f32x4.mul (v128.load ${row('$row', 0)}) (f32x4.splat $step))))
      (v128.store ${row('$largest', 0)} (f32x4.pmax (v128.load ${row('$largest', 0)}) (f32x4.abs $x)))`,
    )})
  (func (export "roundRows") ${declare('param', 'i32', 'rows rowBytes means columns offset')} (param $dither f32)
    (local $at i32) ${declare('local', 'v128', 'dithers gains total words x')}
    (local.set $dithers (f32x4.mul (f32x4.splat $dither) (v128.const f32x4 1 -1 1 -1)))
    ${loop(
      'at',
      '$rowBytes',
      16,
      `(local.set $gains (v128.load ${row('$columns', GAINS)}))
      (local.set $total (v128.load ${row('$columns', TOTALS)}))
      ${four(
        (index) => `
        (local.set $x (f32x4.${index < 2 ? 'add' : 'sub'} (f32x4.mul (v128.load ${row('$rows', index)}) $gains) $dithers))
        (local.set $x (f32x4.add $x ${rounder}))
        (local.set $words (v128.or (i32x4.shr_u $words (i32.const 8)) (i32x4.shl $x (i32.const 24))))
        (local.set $x (f32x4.mul (f32x4.sub $x ${rounder}) (v128.load32_splat offset=${4 * index} $means)))
        (local.set $total (f32x4.add $total $x))`,
      )}
      (v128.store ${row('$columns', TOTALS)} $total)
      ${four(
        (lane) =>
          `(v128.store32_lane ${lane} (i32.add (i32.load offset=${4 * lane} ${row('$columns', PLACES)}) $offset) $words)`,
      )}`,
    )})`)

/**
 * Takes a matrix `[in][width]`, and gives a layer for each of the `dithers`, which lie between −½ and ½ and are
 * added before rounding, with signs in a chequer, or they would push all neurons one way. The bias cancels the mean effect of rounding, and of the neurons that are left out.
 */
export type Quantise = (matrix: Float32Array, from: Coding, to: Coding) => QuantisedLayer[]

export function quantiserOf(width: number, dithers: readonly number[]): Quantise {
  const pitch = roundedUp(width, channelBlock)
  const rowBytes = 4 * pitch
  const { kernels, bytes, at } = openScratch({
    rows: pitch * rowBytes,
    means: rowBytes,
    columns: 3 * rowBytes,
    // A further row takes the columns that are left out.
    weights: (pitch + 1) * pitch,
  })
  const rows = new Float32Array(bytes, at.rows, pitch * pitch)
  const means = new Float32Array(bytes, at.means, pitch)
  const gains = new Float32Array(bytes, at.columns + GAINS * rowBytes, pitch)
  const totals = new Float32Array(bytes, at.columns + TOTALS * rowBytes, pitch)
  const places = new Int32Array(bytes, at.columns + PLACES * rowBytes, pitch)

  return (matrix, from, to) => {
    gains.fill(1e-30)
    from.neurons.forEach((neuron, channel) => {
      rows.set(matrix.subarray(neuron * width, (neuron + 1) * width), channel * pitch)
      kernels.scaleRow(at.rows + channel * rowBytes, rowBytes, gains.byteOffset, from.steps[channel])
    })
    rows.fill(0, from.neurons.length * pitch, from.channels * pitch)
    gains.set(gains.map((largest) => 127 / largest))
    means.set(from.meanBytes)
    places.fill(at.weights + pitch * pitch)
    const scales = new Float32Array(to.channels).fill(1)
    to.neurons.forEach((neuron, channel) => {
      places[neuron] = at.weights + channel * from.channels
      scales[channel] = 1 / (gains[neuron] * to.steps[channel])
    })
    return dithers.map((dither) => {
      totals.fill(0)
      for (let first = 0; first < from.channels; first += 4)
        kernels.roundRows(
          at.rows + first * rowBytes,
          rowBytes,
          at.means + 4 * first,
          at.columns,
          first,
          dither,
        )
      const bias = new Int32Array(to.channels)
      to.neurons.forEach((neuron, channel) => {
        bias[channel] = Math.round(to.preMeanBytes[channel] / scales[channel] - totals[neuron])
      })
      return { weights: new Int8Array(bytes, at.weights, to.channels * from.channels).slice(), bias, scales }
    })
  }
}
