/**
 * Fuses a tree of elementwise operations into one gpu.js kernel. Lengths, strides and scalars are
 * arguments, so that one compiled kernel serves every layer and every size.
 */
import { sizeOf, type Node, type Op, type Shape } from '#shared/array/program'
import { PEAK_DENSITY } from '#shared/maths/normal-distribution'
import type { View } from '../layout'
import type { Buffer, Machine } from './machine'

/** Each operation in gpu.js's subset of JavaScript, from the names of its operands. */
export const FORMULAS = {
  negative: (x) => `-${x}`,
  abs: (x) => `Math.abs(${x})`,
  sign: (x) => `${x} > 0 ? 1 : (${x} < 0 ? -1 : ${x})`,
  square: (x) => `${x} * ${x}`,
  sqrt: (x) => `Math.sqrt(${x})`,
  exp: (x) => `Math.exp(${x})`,
  log: (x) => `Math.log(${x})`,
  arcsin: (x) => `arcsin(${x})`,
  tanh: (x) => `hyperbolicTangent(${x})`,
  arcsinh: (x) => `arcsinh(${x})`,
  normCdf: (x) => `normCdf(${x})`,
  normPdf: (x) => `${PEAK_DENSITY} * bell(${x})`,
  add: (x, y) => `${x} + ${y}`,
  subtract: (x, y) => `${x} - ${y}`,
  multiply: (x, y) => `${x} * ${y}`,
  outer: (x, y) => `${x} * ${y}`,
  divide: (x, y) => `${x} / ${y}`,
  maximum: (x, y) => `larger(${x}, ${y})`,
  minimum: (x, y) => `smaller(${x}, ${y})`,
  greater: (x, y) => `${x} > ${y} ? 1 : 0`,
  greaterEqual: (x, y) => `${x} >= ${y} ? 1 : 0`,
  logicalAnd: (x, y) => `${x} * ${y}`,
  where: (condition, then, otherwise) => `${condition} > 0 ? ${then} : ${otherwise}`,
  cast: (x) => x,
} satisfies { [O in Op]?: (...operands: string[]) => string }

export type FormulaOp = keyof typeof FORMULAS

export type Expression = number | { buffer: Buffer; view: View } | { node: Node; operands: Expression[] }
export type Read = Extract<Expression, { buffer: Buffer }>

function readsOf(expression: Expression): Read[] {
  if (typeof expression === 'number') return []
  return 'buffer' in expression ? [expression] : expression.operands.flatMap(readsOf)
}

/** The axes that indexing needs: those of length 1 go, and neighbours that every read walks as one merge. */
function mergedAxes(shape: Shape, reads: readonly Read[]): { axis: number; length: number }[] {
  const merged: { axis: number; length: number }[] = []
  shape.forEach((length, axis) => {
    if (length === 1) return
    const last = merged.at(-1)
    const joins =
      last && reads.every(({ view: { strides } }) => strides[last.axis] === strides[axis] * length)
    if (joins) Object.assign(last, { axis, length: last.length * length })
    else merged.push({ axis, length })
  })
  return merged
}

export function elementwise(machine: Machine, shape: Shape, expression: Expression): Promise<Buffer> {
  const names = new Map<Buffer, string>()
  const args: Record<string, Buffer | number> = {}
  const lines: string[] = []
  const argument = (value: Buffer | number): string => {
    const name = `a${Object.keys(args).length}`
    args[name] = value
    return name
  }
  const define = (value: string): string => `t${lines.push(`const t${lines.length} = ${value};`) - 1}`

  let rest = 'at'
  const axes = mergedAxes(shape, readsOf(expression)).reverse()
  const coordinates = axes.map(({ length }, at) => {
    if (at === axes.length - 1) return rest
    const [whole, size] = [rest, argument(length)]
    rest = define(`quotient(${whole}, ${size})`)
    return define(`${whole} - ${rest} * ${size}`)
  })

  function write(part: Expression): string {
    if (typeof part === 'number') return argument(part)
    if ('node' in part) {
      const operands = part.operands.map(write)
      const isTruth = part.node.op === 'cast' && part.node.dtype === 'bool'
      const formula: (...operands: string[]) => string = FORMULAS[part.node.op as FormulaOp]
      return define(isTruth ? `${operands[0]} === 0 ? 0 : 1` : formula(...operands))
    }
    const { buffer, view } = part
    if (!names.has(buffer)) names.set(buffer, argument(buffer))
    const terms = axes.flatMap(({ axis }, at) =>
      view.strides[axis] === 0 ? [] : `${coordinates[at]} * ${argument(view.strides[axis])}`,
    )
    return define(`${names.get(buffer)}[${define([argument(view.offset), ...terms].join(' + '))}]`)
  }
  const result = write(expression)
  return machine.kernel(sizeOf(shape), args, `${lines.join('\n')} return ${result};`)
}
