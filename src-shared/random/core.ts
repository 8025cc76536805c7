/**
 * PCG64 (XSL-RR 128/64), and the 99% of normal draws that the ziggurat accepts at once. It is in WebAssembly for its
 * 64-bit integers, which make it four times as fast. Generators take turns in it, each with a state of its own.
 */
import { assemble, newMemory } from '../webassembly'
import { multiplier } from './pcg64'
import { strips32, strips64 } from './ziggurat'

/** The most draws of one call. */
export const BATCH = 4096

/** In bytes. A state is its low and high halves, those of its increment, then the spare word and whether there is one. */
const AT = {
  state: 0,
  spare: 32,
  hasSpare: 36,
  last: 40,
  scale64: 1024,
  limit64: 3072,
  scale32: 5120,
  limit32: 6144,
  draws: 8192,
}

interface Exports {
  /** Leaves the next 64-bit output in `last`. */
  output(): void
  /** Leaves the next 32 bits in the first word of `last`. */
  word(): void
  /** Fills `draws` from `at` on, and stops at `stop` or at a draw that needs a closer look, whose bits it leaves in `last`. */
  normals32(at: number, stop: number): number
  normals64(at: number, stop: number): number
}

export interface Core extends Exports {
  state: BigUint64Array
  last: Uint32Array
  draws32: Float32Array
  draws64: Float64Array
}

const low = (x: string): string => `(i64.and ${x} (i64.const 0xffffffff))`
const high = (x: string): string => `(i64.shr_u ${x} (i64.const 32))`
const times = (x: string, factor: bigint): string => `(i64.mul ${x} (i64.const ${factor}))`
const sum = (...terms: string[]): string => terms.reduce((total, term) => `(i64.add ${total} ${term})`)
const [LOW, HIGH, BITS, PART] = ['low', 'high', 'bits', 'part'].map((name) => `(local.get $${name})`)
const [m0, m1, mLow, mHigh] = [
  BigInt.asUintN(32, multiplier),
  BigInt.asUintN(32, multiplier >> 32n),
  BigInt.asUintN(64, multiplier),
  multiplier >> 64n,
]
const [ADD_LOW, ADD_HIGH] = [16, 24].map((at) => `(i64.load (i32.const ${at}))`)

/** state ← state × multiplier + increment, with the low halves' carry found 32 bits at a time. */
const OUTPUT = `
  (local.set $part ${sum(times(high(LOW), m0), high(sum(times(low(LOW), m0), low(ADD_LOW))), high(ADD_LOW))})
  (local.set $high ${sum(times(LOW, mHigh), ADD_HIGH, times(high(LOW), m1), high(PART), high(sum(times(low(LOW), m1), low(PART))), times(HIGH, mLow))})
  (local.set $low ${sum(times(LOW, mLow), ADD_LOW)})
  (local.set $bits (i64.rotr (i64.xor ${LOW} ${HIGH}) (i64.shr_u ${HIGH} (i64.const 58))))`

const WORD = `
  (if (local.tee $hasSpare (i32.eqz (local.get $hasSpare)))
    (then ${OUTPUT} (local.set $spare ${high(BITS)}))
    (else (local.set $bits (local.get $spare))))`

const withState = (head: string, body: string, result = ''): string => `(func ${head}
  (local $low i64) (local $high i64) (local $bits i64) (local $part i64) (local $spare i64) (local $hasSpare i32)
  (local $strip i32) (local $whole i64)
  (local.set $low (i64.load (i32.const 0)))
  (local.set $high (i64.load (i32.const 8)))
  (local.set $spare (i64.load32_u (i32.const ${AT.spare})))
  (local.set $hasSpare (i32.load (i32.const ${AT.hasSpare})))
  ${body}
  (i64.store (i32.const 0) ${LOW})
  (i64.store (i32.const 8) ${HIGH})
  (i64.store32 (i32.const ${AT.spare}) (local.get $spare))
  (i32.store (i32.const ${AT.hasSpare}) (local.get $hasSpare))
  (i64.store (i32.const ${AT.last}) ${BITS})
  ${result})`

/** The last 8 bits choose the strip, the next gives the sign, and those above are a whole number to scale. */
function normals(size: 32 | 64): string {
  const [float, bytes, digits] = [`f${size}`, size / 8, size === 32 ? 23 : 52]
  const place = (index: string): string => `(i32.mul (local.get $${index}) (i32.const ${bytes}))`
  const whole = `(${float}.convert_i64_s (local.get $whole))`
  const magnitude = `(${float}.mul ${whole} (${float}.load offset=${AT[`scale${size}`]} ${place('strip')}))`
  const sign = `(i64.shl (i64.and ${BITS} (i64.const 256)) (i64.const ${size - 9}))`
  const signed = `(i${size}.or (i${size}.reinterpret_${float} ${magnitude}) ${size === 32 ? `(i32.wrap_i64 ${sign})` : sign})`
  const loop = `(block (loop
    (br_if 1 (i32.ge_u (local.get $at) (local.get $stop)))
    ${size === 32 ? WORD : OUTPUT}
    (local.set $strip (i32.and (i32.wrap_i64 ${BITS}) (i32.const 255)))
    (local.set $whole (i64.and (i64.shr_u ${BITS} (i64.const 9)) (i64.const ${2 ** digits - 1})))
    (i${size}.store offset=${AT.draws} ${place('at')} ${signed})
    (br_if 1 (${float}.ge ${whole} (${float}.load offset=${AT[`limit${size}`]} ${place('strip')})))
    (local.set $at (i32.add (local.get $at) (i32.const 1)))
    (br 0)))`
  return withState(
    `(export "normals${size}") (param $at i32) (param $stop i32) (result i32)`,
    loop,
    '(local.get $at)',
  )
}

function open(): Core {
  const memory = newMemory(1)
  const { buffer } = memory
  new Float64Array(buffer, AT.scale64).set([...strips64.scale, ...strips64.limit])
  new Float32Array(buffer, AT.scale32).set([...strips32.scale, ...strips32.limit])
  const functions = [
    withState('(export "output")', OUTPUT),
    withState('(export "word")', WORD),
    normals(32),
    normals(64),
  ]
  return {
    ...assemble<Exports>(`(module (import "host" "memory" (memory 1)) ${functions.join('\n')})`)({ memory }),
    state: new BigUint64Array(buffer, AT.state, 5),
    last: new Uint32Array(buffer, AT.last, 2),
    draws32: new Float32Array(buffer, AT.draws, BATCH),
    draws64: new Float64Array(buffer, AT.draws, BATCH),
  }
}

let opened: Core | undefined

export const core = (): Core => (opened ??= open())
