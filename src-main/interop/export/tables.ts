/** The arrays that an estimator loads, as one .npz. */
import type { DType } from '#shared/array/program'
import type { ShippedArray } from '#shared/python/estimator'
import type { Values } from '../../files/arrays'
import { npzBytes } from '../../files/npz'

const pack: Record<DType, (values: ArrayLike<number>) => Values> = {
  float32: (values) => Float32Array.from(values),
  float64: (values) => Float64Array.from(values),
  int64: (values) => BigInt64Array.from(values, (value) => BigInt(value)),
  bool: (values) => Uint8Array.from(values),
}

export function tablesFile(arrays: readonly ShippedArray[]): Uint8Array {
  return npzBytes(
    Object.fromEntries(
      arrays.map(({ name, dtype, shape, values }) => [name, { shape, data: pack[dtype](values) }]),
    ),
  )
}
