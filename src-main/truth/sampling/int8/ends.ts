/** The int8 copy's two ends: the first layer, which for a Hadamard basis needs no product, and the last one's sums. */
import type { Design } from '../design'
import { hadamardText, transform, type HadamardKernels } from '../hadamard'
import { declare, four, loop, scratchFor } from '../scratch'
import type { Coding } from './coding'

interface Kernels extends HadamardKernels {
  /** `count` fine values as bytes, and then their negatives. What is under zero becomes zero. */
  toBytes(to: number, from: number, count: number, dither: number): void
  /** Each column's sum, and then each one's sum of squares, over an even number of rows. */
  addUp(to: number, from: number, count: number, columns: number): void
}

/** The first layer is summed in 16 bits, of which so many lie under a byte's step. */
const fineBits = 7

const narrowed = (instruction: string): string =>
  `(i8x16.narrow_i16x8_u ${['$low', '$high']
    .map(
      (half) => `(i16x8.shr_s (i16x8.${instruction} (i16x8.splat $dither) ${half}) (i32.const ${fineBits}))`,
    )
    .join(' ')})`
/** Four columns of two rows in 16 bits, with each column's two side by side. */
const quarterOf = (quarter: number): string =>
  `(i16x8.extend_${quarter % 2 ? 'high' : 'low'}_i8x16_u (i8x16.shuffle
    ${Array.from({ length: 16 }, (_, byte) => 8 * (quarter >> 1) + (byte >> 1) + 16 * (byte & 1)).join(' ')} $upper $lower))`
const totalAt = (column: string): string => `(i32.add $to (i32.shl ${column} (i32.const 2)))`

const openScratch = scratchFor<Kernels>(`${hadamardText('i16x8')}
  (func (export "toBytes") ${declare('param', 'i32', 'to from count dither')}
    (local $at i32) ${declare('local', 'v128', 'low high')}
    ${loop(
      'at',
      '$count',
      16,
      `(local.set $low (v128.load (i32.add $from (i32.add $at $at))))
      (local.set $high (v128.load offset=16 (i32.add $from (i32.add $at $at))))
      (v128.store (i32.add $to $at) ${narrowed('add_sat_s')})
      (v128.store (i32.add (i32.add $to $count) $at) ${narrowed('sub_sat_s')})`,
    )})
  (func (export "addUp") ${declare('param', 'i32', 'to from count columns')}
    ${declare('local', 'i32', 'column at')} ${declare('local', 'v128', 'upper lower x')}
    ${four((quarter) => declare('local', 'v128', `sums${quarter} squares${quarter}`))}
    ${loop(
      'column',
      '$columns',
      16,
      `${four((quarter) => `(local.set $sums${quarter} (local.tee $squares${quarter} (v128.const i64x2 0 0)))`)}
      ${loop(
        'at',
        '$count',
        '(i32.add $columns $columns)',
        `(local.set $upper (v128.load (i32.add (i32.add $from $column) $at)))
        (local.set $lower (v128.load (i32.add (i32.add (i32.add $from $column) $columns) $at)))
        ${four(
          (quarter) => `(local.set $x ${quarterOf(quarter)})
          (local.set $sums${quarter} (i32x4.add $sums${quarter} (i32x4.extadd_pairwise_i16x8_s $x)))
          (local.set $squares${quarter} (i32x4.add $squares${quarter} (i32x4.dot_i16x8_s $x $x)))`,
        )}`,
      )}
      ${four(
        (quarter) => `(v128.store offset=${16 * quarter} ${totalAt('$column')} $sums${quarter})
        (v128.store offset=${16 * quarter} ${totalAt('(i32.add $column $columns)')} $squares${quarter})`,
      )}`,
    )})`)

export interface Ends {
  /** Takes a newly rotated first matrix. */
  setFirst(matrix: Float32Array): void
  /** A batch of the design's rows and their antipodes, which the next call overwrites. */
  firstLayer(from: number, to: number, dither: number): Uint8Array
  /** The sums of a batch's last layer, and then its sums of squares. */
  addUp(last: Uint8Array): Int32Array
}

/** A batch has at most so many `rows`. */
export function openEnds(design: Design, first: Coding, last: Coding, rows: number): Ends {
  const { dimension } = design
  const rowBytes = 2 * first.channels
  const { kernels, bytes, at } = openScratch({
    matrix: dimension * rowBytes,
    basis: dimension * rowBytes,
    batch: rows * Math.max(first.channels, last.channels),
    totals: 8 * last.channels,
  })
  const batch = new Uint8Array(bytes, at.batch)
  const gains = first.steps.map((step) => 2 ** fineBits / step)
  let heldBasis: number | undefined
  return {
    setFirst(matrix) {
      roundColumns(new Int16Array(bytes, at.matrix, dimension * first.channels), matrix, first, gains)
      heldBasis = undefined
    },
    firstLayer(from, to, dither) {
      for (let pair = from; pair < to; pair += dimension - (pair % dimension)) {
        const [basis, row] = [Math.floor(pair / dimension), pair % dimension]
        if (basis !== heldBasis)
          transform(kernels, { to: at.basis, from: at.matrix, rowBytes }, design.signsOf(basis))
        heldBasis = basis
        const count = Math.min(to - pair, dimension - row)
        const place = at.batch + 2 * (pair - from) * first.channels
        kernels.toBytes(
          place,
          at.basis + row * rowBytes,
          count * first.channels,
          (0.5 + dither) * 2 ** fineBits,
        )
      }
      return batch.subarray(0, 2 * (to - from) * first.channels)
    },
    addUp(layer) {
      batch.set(layer)
      kernels.addUp(at.totals, at.batch, layer.length, last.channels)
      return new Int32Array(bytes, at.totals, 2 * last.channels)
    },
  }
}

function roundColumns(
  to: Int16Array,
  matrix: Float32Array,
  { neurons, channels }: Coding,
  gains: Float64Array,
): void {
  const rows = to.length / channels
  const width = matrix.length / rows
  for (let row = 0; row < rows; row++)
    for (let channel = 0; channel < neurons.length; channel++)
      to[row * channels + channel] = Math.floor(matrix[row * width + neurons[channel]] * gains[channel] + 0.5)
}
