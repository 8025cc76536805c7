/**
 * Kernels, as WebAssembly text. A kernel is a nest of loops around one formula. Lengths, addresses and steps are
 * in a record in memory, so that one kernel serves every layer, size and program:
 *
 *     the length of each axis; then for each array, the target first:
 *     its address, its step for each row that is skipped, and its step after each outer axis
 */
import type { FloatDType } from '#shared/array/program'
import { FORMULAS, LANE_BY_LANE, type FormulaOp, type Lanes } from './formulas'
import { BYTES } from './values'

/** Does the rows from `first` up to `stop`, or up to its last. */
export type Kernel = (record: number, first: number, stop: number) => void

/** An operand by its place among the arrays, or an operation on such terms. */
export type Term = number | [FormulaOp, ...Term[]]

export const FOLDS = { add: 0, maximum: -Infinity }
export type Fold = keyof typeof FOLDS

export interface KernelPlan {
  axes: number
  lanes: FloatDType
  /** The target first. One that does not move along the last axis is a single number for each row. */
  arrays: { type: FloatDType; moves: boolean }[]
  /** A `transpose` moves one block of 4 × 4, whose two row lengths in bytes follow the record. */
  term: Term | 'transpose'
  /** How the result joins what the target holds. */
  fold?: Fold
}

export const recordLength = (axes: number, arrays: number): number => axes + arrays * (axes + 1)

const VECTORS = { float32: 'f32x4', float64: 'f64x2' }
/** Vectors in one turn of the innermost loop. */
const UNROLLED = 2

const get = (name: string): string => `(local.get $${name})`
const set = (name: string, value: string): string => `(local.set $${name} ${value})`
const increase = (name: string, step: string): string => set(name, `(i32.add ${get(name)} ${step})`)
const field = (index: number): string => `(i32.load offset=${4 * index} ${get('record')})`
const times = (count: number, text: (index: number) => string): string =>
  Array.from({ length: count }, (_, index) => text(index)).join('\n')

/** The innermost loop's instructions, each with a vector local of its own. */
class Body {
  locals = 0
  private lines: string[] = []
  private readonly vector: string
  private readonly bytes: number

  constructor(private readonly plan: KernelPlan) {
    this.vector = VECTORS[plan.lanes]
    this.bytes = BYTES[plan.lanes]
  }

  row(): string {
    const { arrays, axes, fold, term } = this.plan
    if (term === 'transpose') return this.transpose()
    const gathers = !arrays[0].moves
    const step = 16 * UNROLLED
    const loop = (end: string, bytes: number, body: string): string =>
      `(if (i32.lt_u ${get('at')} ${end}) (then (loop ${body} ${increase('at', `(i32.const ${bytes})`)}
        (br_if 0 (i32.lt_u ${get('at')} ${end})))))`
    const turn = (count: number, isSingle: boolean): string => {
      const results = Array.from({ length: count }, (_, at) => this.compute(term, 16 * at, isSingle))
      if (gathers) this.lines.push(set('total', this.joined([...results, get('total')])))
      else results.forEach((result, at) => this.store(result, 16 * at, isSingle))
      return this.flush()
    }
    return [
      ...arrays.map(({ moves }, at) => (moves || at === 0 ? '' : set(`same${at}`, this.load(at, 0, true)))),
      set('at', '(i32.const 0)'),
      set('end', `(i32.mul ${field(axes - 1)} (i32.const ${this.bytes}))`),
      gathers ? set('total', this.splat(FOLDS[fold!])) : '',
      loop(`(i32.and ${get('end')} (i32.const ${-step}))`, step, turn(UNROLLED, false)),
      gathers ? this.joinLanes() : '',
      // What is left goes one element at a time, with every lane alike.
      loop(get('end'), this.bytes, turn(1, true)),
      gathers ? (this.store(get('total'), 0, true), this.flush()) : '',
    ].join('\n')
  }

  private get lanes(): Lanes {
    return Object.assign(
      (name: string, ...operands: (string | number)[]) => {
        const read = (x: string | number): string => (typeof x === 'number' ? this.splat(x) : x)
        return this.define(
          `(${name.includes('.') ? name : `${this.vector}.${name}`} ${operands.map(read).join(' ')})`,
        )
      },
      {
        type: this.plan.lanes,
        each: (name: string, x: string) => {
          const call = (lane: number): string =>
            `(call $${name}_${this.plan.lanes} (${this.vector}.extract_lane ${lane} ${x}))`
          let result = x
          for (let lane = 0; lane < 16 / this.bytes; lane++)
            result = `(${this.vector}.replace_lane ${lane} ${result} ${call(lane)})`
          return this.define(result)
        },
      },
    )
  }

  private define(value: string): string {
    this.lines.push(set(`v${this.locals}`, value))
    return get(`v${this.locals++}`)
  }

  private flush(): string {
    return this.lines.splice(0).join('\n')
  }

  private splat(value: number): string {
    return `(v128.const ${this.vector} ${`${value} `.replace('Infinity', 'inf').repeat(16 / this.bytes)})`
  }

  private compute(term: Term, offset: number, isSingle: boolean): string {
    if (typeof term === 'number')
      return this.plan.arrays[term].moves
        ? this.define(this.load(term, offset, isSingle))
        : get(`same${term}`)
    const [op, ...operands] = term
    const rule: (lanes: Lanes, ...operands: string[]) => string = FORMULAS[op]
    return rule(this.lanes, ...operands.map((operand) => this.compute(operand, offset, isSingle)))
  }

  private joined(vectors: string[]): string {
    return vectors.reduce((x, y) => FORMULAS[this.plan.fold!](this.lanes, x, y))
  }

  /** Leaves the fold of all lanes in each. */
  private joinLanes(): string {
    for (let distance = 8; distance >= this.bytes; distance /= 2) {
      const swapped = shuffle(get('total'), get('total'), (byte) => byte ^ distance)
      this.lines.push(set('total', this.joined([get('total'), swapped])))
    }
    return this.flush()
  }

  /** In float64 lanes, a float32 array moves half as far. */
  private address(array: number, offset: number, lane = ''): string {
    const { type, moves } = this.plan.arrays[array]
    if (!moves) return `${lane} ${get(`p${array}`)}`
    const isHalf = type !== this.plan.lanes
    const along = isHalf ? `(i32.shr_u ${get('at')} (i32.const 1))` : get('at')
    return `offset=${isHalf ? offset / 2 : offset} ${lane} (i32.add ${get(`p${array}`)} ${along})`
  }

  private load(array: number, offset: number, isSingle: boolean): string {
    const { type } = this.plan.arrays[array]
    const isHalf = type !== this.plan.lanes
    const kind = isSingle ? `load${8 * BYTES[type]}_splat` : isHalf ? 'load64_zero' : 'load'
    const loaded = `(v128.${kind} ${this.address(array, offset)})`
    return isHalf ? `(f64x2.promote_low_f32x4 ${loaded})` : loaded
  }

  private store(result: string, offset: number, isSingle: boolean): void {
    const { arrays, lanes, fold } = this.plan
    const { type } = arrays[0]
    const value = fold ? this.joined([result, this.load(0, offset, isSingle)]) : result
    const narrowed = type === lanes ? value : `(f32x4.demote_f64x2_zero ${value})`
    const bits = isSingle ? 8 * BYTES[type] : type === lanes ? 0 : 64
    const place = bits
      ? `store${bits}_lane ${this.address(0, offset, '0')}`
      : `store ${this.address(0, offset)}`
    this.lines.push(`(v128.${place} ${narrowed})`)
  }

  private transpose(): string {
    const pitches = recordLength(this.plan.axes, 2)
    const row = (array: number, index: number): string =>
      `(i32.add ${get(`p${array}`)} (i32.mul ${field(pitches + array)} (i32.const ${index})))`
    // Interleaving rows 0 with 2 and 1 with 3, twice over, turns the block.
    const weave = (rows: string[]): string[] =>
      rows.map((_, at) =>
        this.define(
          shuffle(
            rows[at >> 1],
            rows[(at >> 1) + 2],
            (byte) => (byte & 3) + (byte & 4) * 4 + (byte >> 3) * 4 + (at & 1) * 8,
          ),
        ),
      )
    const rows = weave(weave([0, 1, 2, 3].map((index) => this.define(`(v128.load ${row(1, index)})`))))
    return this.flush() + times(4, (index) => `(v128.store ${row(0, index)} ${rows[index]})`)
  }
}

function shuffle(x: string, y: string, source: (byte: number) => number): string {
  return `(i8x16.shuffle ${Array.from({ length: 16 }, (_, byte) => source(byte)).join(' ')} ${x} ${y})`
}

function kernelText(plan: KernelPlan, name: number): string {
  const { axes, arrays } = plan
  const ofArray = (array: number, index: number): string => field(recordLength(axes, array) + index)
  const body = new Body(plan)
  let loops = body.row()
  for (let axis = axes - 2; axis >= 0; axis--) {
    const rows = `(i32.sub (select ${get('stop')} ${field(0)} (i32.lt_u ${get('stop')} ${field(0)})) ${get('first')})`
    loops = `${set(`left${axis}`, axis === 0 ? rows : field(axis))}
      (loop ${loops}
        ${times(arrays.length, (array) => increase(`p${array}`, ofArray(array, 2 + axis)))}
        (br_if 0 (local.tee $left${axis} (i32.sub ${get(`left${axis}`)} (i32.const 1)))))`
  }
  return `(func (export "${name}") (param $record i32) (param $first i32) (param $stop i32)
    (local $at i32) (local $end i32) (local $total v128)
    ${times(axes - 1, (axis) => `(local $left${axis} i32)`)}
    ${times(arrays.length, (array) => `(local $p${array} i32) (local $same${array} v128)`)}
    ${times(body.locals, (index) => `(local $v${index} v128)`)}
    ${times(arrays.length, (array) => set(`p${array}`, `(i32.add ${ofArray(array, 0)} (i32.mul ${get('first')} ${ofArray(array, 1)}))`))}
    ${loops})`
}

/** It imports `host.memory` and `LANE_BY_LANE`, and exports each kernel under its number. */
export function moduleText(plans: ReadonlyMap<number, KernelPlan>): string {
  const imports = Object.keys(LANE_BY_LANE).flatMap((name) =>
    [32, 64].map(
      (bits) => `(import "host" "${name}" (func $${name}_float${bits} (param f${bits}) (result f${bits})))`,
    ),
  )
  const kernels = [...plans].map(([name, plan]) => kernelText(plan, name))
  return `(module (import "host" "memory" (memory 0)) ${imports.join('\n')} ${kernels.join('\n')})`
}
