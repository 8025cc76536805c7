/** Each elementwise operation in WebAssembly's SIMD instructions. A mask holds 0 and 1. */
import type { ArithmeticOp, ComparisonOp, FloatDType, UnaryOp } from '#shared/array/program'
import { PEAK_DENSITY, TAIL_POLYNOMIAL, TAIL_SCALE } from '#shared/maths/normal-distribution'

/** An instruction that reads a vector, or a number for every lane. */
type Term = string | number

export interface Lanes {
  type: FloatDType
  /** Adds an instruction of the lanes' own type, such as `mul`, or one given in full, such as `v128.and`. */
  (instruction: string, ...operands: Term[]): string
  /** Calls one of `LANE_BY_LANE` on each lane. */
  each(name: keyof typeof LANE_BY_LANE, x: string): string
}

/** Functions that stay in JavaScript, at some 20 ns an element. */
export const LANE_BY_LANE = { log: Math.log, arcsin: Math.asin, arcsinh: Math.asinh }

type Rule = (lanes: Lanes, ...operands: string[]) => string

const instruction =
  (name: string): Rule =>
  (v, ...operands) =>
    v(name, ...operands)
const mask =
  (name: string): Rule =>
  (v, x, y) =>
    v('v128.and', v(name, x, y), 1)

/** Highest power first. */
function polynomial(v: Lanes, coefficients: readonly Term[], x: string): string {
  return coefficients.reduce((total, coefficient) => v('add', v('mul', total, x), coefficient)) as string
}

const FLOATS = {
  float32: { integers: 'i32x4', digits: 23, bias: 127, limit: 105, degree: 7 },
  float64: { integers: 'i64x2', digits: 52, bias: 1023, limit: 750, degree: 13 },
}
/** ln 2 in two parts, the first so short that its multiples are exact. */
const LN2 = [0.693145751953125, 1.4286068203094173e-6]

/** 2ᵏ · exp(r), with |r| ≤ ln 2 / 2. The power comes in two halves, so that it overflows and fades as it should. */
function exp(v: Lanes, x: string): string {
  const { integers, digits, bias, limit, degree } = FLOATS[v.type]
  const clamped = v('pmin', v('pmax', x, -limit), limit)
  const k = v('nearest', v('mul', clamped, Math.LOG2E))
  const r = LN2.reduce((rest, part) => v('sub', rest, v('mul', k, part)), clamped)
  const series = [1]
  for (let power = 1; power <= degree; power++) series.unshift(series[0] / power)
  // The sum leaves the biased exponent in its last bits.
  const twoTo = (power: string): string =>
    v(`${integers}.shl`, v('add', power, 2 ** digits + bias), `(i32.const ${digits})`)
  const half = v('floor', v('mul', k, 0.5))
  return v('mul', v('mul', polynomial(v, series, r), twoTo(half)), twoTo(v('sub', k, half)))
}

/** The series of tanh(x) / x in x², and how far it serves. Beyond, the exponential keeps its digits. */
const TANH = { series: [62 / 2835, -17 / 315, 2 / 15, -1 / 3, 1], float32: 0.25, float64: 0.04 }

function tanh(v: Lanes, x: string): string {
  const near = v('mul', x, polynomial(v, TANH.series, v('mul', x, x)))
  const far = v('sub', 1, v('div', 2, v('add', exp(v, v('add', x, x)), 1)))
  return v('v128.bitselect', near, far, v('lt', v('abs', x), TANH[v.type]))
}

const bell = (v: Lanes, x: string): string => exp(v, v('mul', v('mul', x, -0.5), x))

function normCdf(v: Lanes, x: string): string {
  const t = v('div', TAIL_SCALE, v('add', v('abs', x), TAIL_SCALE))
  const tail = v('mul', v('mul', bell(v, x), t), polynomial(v, TAIL_POLYNOMIAL, v('sub', v('add', t, t), 1)))
  return v('v128.bitselect', v('sub', 1, tail), tail, v('gt', x, 0))
}

export const FORMULAS = {
  negative: instruction('neg'),
  abs: instruction('abs'),
  sign: (v, x) => v('v128.bitselect', 1, v('v128.bitselect', -1, x, v('lt', x, 0)), v('gt', x, 0)),
  square: (v, x) => v('mul', x, x),
  sqrt: instruction('sqrt'),
  exp,
  log: (v, x) => v.each('log', x),
  arcsin: (v, x) => v.each('arcsin', x),
  tanh,
  arcsinh: (v, x) => v.each('arcsinh', x),
  normCdf,
  normPdf: (v, x) => v('mul', bell(v, x), PEAK_DENSITY),
  add: instruction('add'),
  subtract: instruction('sub'),
  multiply: instruction('mul'),
  divide: instruction('div'),
  maximum: instruction('max'),
  minimum: instruction('min'),
  greater: mask('gt'),
  greaterEqual: mask('ge'),
  logicalAnd: instruction('mul'),
  where: (v, condition, then, otherwise) => v('v128.bitselect', then, otherwise, v('ne', condition, 0)),

  // Where the bound is no NaN, these are `maximum` and `minimum` in one instruction rather than eight.
  atLeast: instruction('pmax'),
  atMost: instruction('pmin'),
  toFloat: (_, x) => x,
  toIndex: instruction('trunc'),
  toMask: (v, x) => v('v128.and', v('ne', x, 0), 1),
} satisfies Record<UnaryOp | ArithmeticOp | ComparisonOp, Rule> & Record<string, Rule>

export type FormulaOp = keyof typeof FORMULAS

/** In additions, where it is more than one. */
export const COSTS: Partial<Record<FormulaOp, number>> = {
  divide: 3,
  sqrt: 3,
  exp: 12,
  log: 12,
  arcsin: 12,
  tanh: 20,
  arcsinh: 12,
  normCdf: 20,
  normPdf: 12,
}
