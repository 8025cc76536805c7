/** H · diag(factors) · matrix by the fast Walsh-Hadamard transform, at a few additions for each element. */
import { declare, four, loop } from './scratch'

export interface HadamardKernels {
  scale(to: number, from: number, bytes: number, factor: number): void
  /** On four blocks of so many bytes, one after another. */
  butterflies(first: number, bytes: number): void
}

/** Whole numbers saturate. */
export function hadamardText(lanes: 'f32x4' | 'i16x8'): string {
  const isFloat = lanes === 'f32x4'
  const [add, sub] = ['add', 'sub'].map((name) => `${lanes}.${name}${isFloat ? '' : '_sat_s'}`)
  const place = (block: number): string => `(i32.add $start${block} $at)`
  const pair = (a: string, b: string): string =>
    `(local.set $sum (${add} ${a} ${b})) (local.set ${b} (${sub} ${a} ${b})) (local.set ${a} $sum)`
  return `
    (func (export "scale") ${declare('param', 'i32', 'to from bytes')} (param $factor ${isFloat ? 'f32' : 'i32'})
      (local $at i32)
      ${loop(
        'at',
        '$bytes',
        16,
        `(v128.store (i32.add $to $at) (${lanes}.mul (v128.load (i32.add $from $at)) (${lanes}.splat $factor)))`,
      )})
    (func (export "butterflies") ${declare('param', 'i32', 'first bytes')}
      ${declare('local', 'i32', 'at start0 start1 start2 start3')} ${declare('local', 'v128', 'x0 x1 x2 x3 sum')}
      ${four((block) => `(local.set $start${block} (i32.add $first (i32.mul $bytes (i32.const ${block}))))`)}
      ${loop(
        'at',
        '$bytes',
        16,
        `${four((block) => `(local.set $x${block} (v128.load ${place(block)}))`)}
        ${pair('$x0', '$x1')} ${pair('$x2', '$x3')} ${pair('$x0', '$x2')} ${pair('$x1', '$x3')}
        ${four((block) => `(v128.store ${place(block)} $x${block})`)}`,
      )})`
}

/** There is a factor for each row, and a power of four of them. A row is whole vectors. `to` may be `from`. */
export function transform(
  kernels: HadamardKernels,
  { to, from, rowBytes }: { to: number; from: number; rowBytes: number },
  factors: ArrayLike<number>,
): void {
  // Depth first, so that most passes stay in the cache.
  function transformRows(first: number, count: number): void {
    const offset = first * rowBytes
    if (count === 1) return kernels.scale(to + offset, from + offset, rowBytes, factors[first])
    for (let quarter = 0; quarter < 4; quarter++) transformRows(first + (quarter * count) / 4, count / 4)
    kernels.butterflies(to + offset, (count / 4) * rowBytes)
  }
  transformRows(0, factors.length)
}
