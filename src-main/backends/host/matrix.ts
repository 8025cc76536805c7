/** Dense float64 matrices, and the plain product that the factorisations build on. */
import type { Data } from '../backend'

export class Matrix {
  constructor(
    readonly rows: number,
    readonly columns: number,
    readonly data = new Float64Array(rows * columns),
  ) {}

  static identity(rows: number, columns = rows): Matrix {
    const matrix = new Matrix(rows, columns)
    for (let at = 0; at < rows; at++) matrix.data[at * columns + at] = 1
    return matrix
  }

  /** A view of one row, from a column on. */
  row(row: number, start = 0, stop = this.columns): Float64Array {
    return this.data.subarray(row * this.columns + start, row * this.columns + stop)
  }

  /** A view of some rows. */
  band(top: number, bottom: number): Matrix {
    return new Matrix(
      bottom - top,
      this.columns,
      this.data.subarray(top * this.columns, bottom * this.columns),
    )
  }

  /** A copy of some rows and columns. */
  block(top: number, bottom: number, left = 0, right = this.columns): Matrix {
    const block = new Matrix(bottom - top, right - left)
    for (let row = top; row < bottom; row++)
      block.data.set(this.row(row, left, right), (row - top) * block.columns)
    return block
  }

  /** Subtracts a smaller matrix in place, with its corner at (top, left). */
  subtract({ rows, columns, data }: Matrix, top: number, left = 0): void {
    for (let row = 0; row < rows; row++) {
      addScaled(this.data, (top + row) * this.columns + left, -1, data, row * columns, columns)
    }
  }

  transposed(): Matrix {
    const { rows, columns, data } = this
    const result = new Float64Array(data.length)
    // Eight rows at a time fill whole cache lines of the result.
    for (let top = 0; top < rows; top += 8) {
      const bottom = Math.min(rows, top + 8)
      for (let column = 0; column < columns; column++) {
        for (let row = top; row < bottom; row++) result[column * rows + row] = data[row * columns + column]
      }
    }
    return new Matrix(columns, rows, result)
  }
}

/** A B, or A Bᵀ where `isTurned`. */
export type Multiply = (a: Matrix, b: Matrix, isTurned?: boolean) => Matrix | Promise<Matrix>

/** A factorisation halves its work until this many rows or columns are left, and takes those in plain loops. */
export const PANEL = 12

export function asFloat64(data: Data): Float64Array<ArrayBuffer> {
  return (data instanceof Float64Array ? data : new Float64Array(data)) as Float64Array<ArrayBuffer>
}

/** y += scale · x, over `count` elements from the two offsets. */
export function addScaled(
  y: Float64Array,
  to: number,
  scale: number,
  x: Float64Array,
  from: number,
  count: number,
): void {
  for (let at = 0; at < count; at++) y[to + at] += scale * x[from + at]
}

export function dot(x: Float64Array, xFrom: number, y: Float64Array, yFrom: number, count: number): number {
  let even = 0
  let odd = 0
  let at = count & 1
  if (at) odd = x[xFrom] * y[yFrom]
  for (; at < count; at += 2) {
    even += x[xFrom + at] * y[yFrom + at]
    odd += x[xFrom + at + 1] * y[yFrom + at + 1]
  }
  return even + odd
}

/** Each entry is a dot product. They are taken two rows by four columns at a time, to share their loads. */
export function multiply(a: Matrix, b: Matrix, isTurned = false): Matrix {
  const { rows, columns: inner, data: x } = a
  const { rows: columns, data: y } = isTurned ? b : b.transposed()
  const product = new Matrix(rows, columns)
  const z = product.data
  const pairedRows = rows & ~1
  const pairedColumns = columns & ~3
  for (let row = 0; row < pairedRows; row += 2) {
    for (let column = 0; column < pairedColumns; column += 4) {
      // prettier-ignore
      let u0 = 0, u1 = 0, u2 = 0, u3 = 0, v0 = 0, v1 = 0, v2 = 0, v3 = 0
      for (let i = row * inner, j = column * inner, end = i + inner; i < end; i++, j++) {
        // prettier-ignore
        const u = x[i], v = x[i + inner], y0 = y[j], y1 = y[j + inner], y2 = y[j + 2 * inner], y3 = y[j + 3 * inner]
        u0 += u * y0
        u1 += u * y1
        u2 += u * y2
        u3 += u * y3
        v0 += v * y0
        v1 += v * y1
        v2 += v * y2
        v3 += v * y3
      }
      setFour(z, row * columns + column, u0, u1, u2, u3)
      setFour(z, (row + 1) * columns + column, v0, v1, v2, v3)
    }
  }
  for (let row = 0; row < rows; row++) {
    for (let column = row < pairedRows ? pairedColumns : 0; column < columns; column++) {
      z[row * columns + column] = dot(x, row * inner, y, column * inner, inner)
    }
  }
  return product
}

/** `z.set` would make an array each time. */
function setFour(z: Float64Array, at: number, a: number, b: number, c: number, d: number): void {
  z[at] = a
  z[at + 1] = b
  z[at + 2] = c
  z[at + 3] = d
}
