type Floats = Float32Array | Float64Array

/** total += factor · part */
export function addInto(total: Float64Array, part: Floats | Int32Array, factor = 1): Float64Array {
  for (let at = 0; at < part.length; at++) total[at] += factor * part[at]
  return total
}

export function meanOf(values: Floats): number {
  let total = 0
  for (let at = 0; at < values.length; at++) total += values[at]
  return total / values.length
}

export function meanSquareOf(values: Floats): number {
  let total = 0
  for (let at = 0; at < values.length; at++) total += values[at] * values[at]
  return total / values.length
}

/** Views of a matrix's rows. */
export function rowsOf<Values extends Floats>(matrix: Values, width: number): Values[] {
  return Array.from(
    { length: matrix.length / width },
    (_, row) => matrix.subarray(row * width, (row + 1) * width) as Values,
  )
}
