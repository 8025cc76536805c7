/** NumPy's .npz: a zip of .npy files, each a padded header and then the values, little-endian. */
import { zipSync } from 'fflate'
import type { DType } from '#shared/array/program'
import type { ShippedArray } from '#shared/python/estimator'
import { tuple } from '#shared/python/text'

const layouts: Record<DType, { descr: string; pack(values: readonly number[]): ArrayBufferView }> = {
  float32: { descr: '<f4', pack: (values) => Float32Array.from(values) },
  float64: { descr: '<f8', pack: (values) => Float64Array.from(values) },
  int64: { descr: '<i8', pack: (values) => BigInt64Array.from(values, BigInt) },
  bool: { descr: '|b1', pack: (values) => Uint8Array.from(values) },
}

function npy({ dtype, shape, values }: ShippedArray): Uint8Array {
  const { descr, pack } = layouts[dtype]
  const fields = `{'descr': '${descr}', 'fortran_order': False, 'shape': ${tuple(shape.map(String))}, }`
  const preamble = Buffer.from('\x93NUMPY\x01\x00..', 'latin1')
  const length = Math.ceil((preamble.length + fields.length + 1) / 64) * 64 - preamble.length
  preamble.writeUInt16LE(length, 8)
  return Buffer.concat([
    preamble,
    Buffer.from(`${fields.padEnd(length - 1)}\n`),
    new Uint8Array(pack(values).buffer),
  ])
}

/** The date is fixed, so that equal tables give equal bytes. */
export function npz(arrays: readonly ShippedArray[]): Uint8Array {
  return zipSync(Object.fromEntries(arrays.map((array) => [`${array.name}.npy`, npy(array)])), {
    mtime: '2000-01-01T00:00',
  })
}
