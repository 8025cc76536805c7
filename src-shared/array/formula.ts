/**
 * Formulas written as the maths is written. jsep parses them; nothing is evaluated as code.
 *
 *     + - * / ^   elementwise, with numpy's broadcasting      a @ b   matrix product, or dot product
 *     u ⊗ v       outer product                                v↓      v as a column, scaling rows
 *     M.T         transpose                                    G[2], source.U   members of the scope
 *     < > <= >= &&   masks, which multiply as 0 and 1          c ? a : b   `where`
 *
 * `* / @ ⊗` bind equally, from the left. The functions are in `FUNCTIONS`, and any in the scope.
 */
import jsep from 'jsep'
import { UserError } from '../errors'
import * as array from './operations'
import type { Value } from './operations'
import { Tensor, named } from './trace'

export type Scope = Readonly<Record<string, unknown>>
type Syntax = jsep.CoreExpression

jsep.addBinaryOp('@', 10)
jsep.addBinaryOp('⊗', 10)
jsep.addBinaryOp('^', 11, true)
// Declared so that it does not become part of a name; the hook consumes it as a suffix.
jsep.addBinaryOp('↓', 1)
jsep.hooks.add('after-token', function (this: jsep.HookScope, env) {
  if (!env.node || this.char !== '↓') return
  this.index++
  env.node = { type: 'UnaryExpression', operator: '↓', argument: env.node, prefix: false }
})

function tensor(x: unknown): Tensor {
  if (x instanceof Tensor) return x
  throw new UserError(`an array is needed where there is ${typeof x === 'number' ? x : 'something else'}`)
}

const value = (x: unknown): Value => (typeof x === 'number' ? x : tensor(x))

type Operator = (...operands: unknown[]) => unknown

const onArrays =
  (operation: (...xs: Tensor[]) => Tensor): Operator =>
  (...operands) =>
    operation(...operands.map(tensor))

/** Plain numbers are worked out while tracing, so the export holds literals. */
const folding =
  <Operands extends Value[]>(
    operation: (...xs: Operands) => Tensor,
    fold: (...xs: number[]) => number,
  ): Operator =>
  (...operands) =>
    operands.every((x) => typeof x === 'number')
      ? fold(...operands)
      : operation(...(operands.map(value) as Operands))

function raise(base: Value, exponent: Value): Tensor {
  if (typeof exponent !== 'number') throw new UserError('an exponent must be a plain number')
  return array.power(tensor(base), exponent)
}

const negate = folding(array.negative, (x) => -x)

const OPERATORS: Record<string, Operator> = {
  '+': folding(array.add, (a, b) => a + b),
  '-': folding(array.subtract, (a, b) => a - b),
  '*': folding(array.multiply, (a, b) => a * b),
  '/': folding(array.divide, (a, b) => a / b),
  '^': folding(raise, Math.pow),
  '@': onArrays(array.matmul),
  '⊗': onArrays(array.outer),
  '&&': onArrays(array.logicalAnd),
  '>': (a, b) => array.greater(value(a), value(b)),
  '<': (a, b) => array.greater(value(b), value(a)),
  '>=': (a, b) => array.greaterEqual(value(a), value(b)),
  '<=': (a, b) => array.greaterEqual(value(b), value(a)),
}

/** Each with the number of arguments that it takes. */
const FUNCTIONS: Record<string, [arity: number, Operator]> = {
  abs: [1, folding(array.abs, Math.abs)],
  sign: [1, folding(array.sign, Math.sign)],
  sqrt: [1, folding(array.sqrt, Math.sqrt)],
  exp: [1, folding(array.exp, Math.exp)],
  log: [1, folding(array.log, Math.log)],
  asin: [1, folding(array.arcsin, Math.asin)],
  max: [2, folding(array.maximum, Math.max)],
  min: [2, folding(array.minimum, Math.min)],
  clip: [3, (x, low, high) => array.clip(tensor(x), value(low), value(high))],
  Phi: [1, onArrays(array.normCdf)],
  phi: [1, onArrays(array.normPdf)],
  finite: [1, onArrays(array.isFinite)],
  float32: [1, onArrays((x) => array.cast(x, 'float32'))],
  float64: [1, onArrays((x) => array.cast(x, 'float64'))],
  sum: [1, onArrays((x) => array.sum(x))],
  mean: [1, onArrays((x) => array.mean(x))],
  cs: [1, onArrays((x) => array.sum(x, 0))],
  rs: [1, onArrays((x) => array.sum(x, 1))],
  diag: [1, onArrays((x) => (x.shape.length === 1 ? array.diag(x) : array.diagonal(x)))],
  tr: [1, onArrays((x) => array.sum(array.diagonal(x)))],
  off: [1, onArrays((x) => array.withDiagonal(x, 0))],
  wd: [2, (x, values) => array.withDiagonal(tensor(x), value(values))],
  gram: [1, onArrays(array.gram)],
  sandwich: [2, onArrays(array.sandwich)],
  solve: [2, onArrays(array.solve)],
}

const CONSTANTS: Scope = { pi: Math.PI }

function member(owner: unknown, key: string): unknown {
  if (owner instanceof Tensor && key === 'T') return array.transpose(owner)
  if (typeof owner === 'object' && owner && Object.hasOwn(owner, key)) return (owner as Scope)[key]
  throw new UserError(`"${key}" is not defined`)
}

function call(name: string, operands: unknown[], scope: Scope): unknown {
  if (Object.hasOwn(scope, name) && typeof scope[name] === 'function') {
    return (scope[name] as Operator)(...operands)
  }
  const [arity, operator] = member(FUNCTIONS, name) as (typeof FUNCTIONS)[string]
  if (operands.length !== arity) throw new UserError(`${name} takes ${arity} argument${arity > 1 ? 's' : ''}`)
  return operator(...operands)
}

function evaluate(expression: jsep.Expression, scope: Scope): unknown {
  const syntax = expression as Syntax
  const inner = (part: jsep.Expression): unknown => evaluate(part, scope)
  switch (syntax.type) {
    case 'Literal':
      return value(syntax.value)
    case 'Identifier':
      return member(Object.hasOwn(scope, syntax.name) ? scope : CONSTANTS, syntax.name)
    case 'MemberExpression':
      return member(
        inner(syntax.object),
        String(syntax.computed ? inner(syntax.property) : syntax.property.name),
      )
    case 'CallExpression':
      if (syntax.callee.type !== 'Identifier') break
      return call(String(syntax.callee.name), syntax.arguments.map(inner), scope)
    case 'ConditionalExpression':
      return array.where(
        tensor(inner(syntax.test)),
        value(inner(syntax.consequent)),
        value(inner(syntax.alternate)),
      )
    case 'UnaryExpression':
      if (syntax.operator === '↓') return array.column(tensor(inner(syntax.argument)))
      if (syntax.operator === '-') return negate(inner(syntax.argument))
      break
    case 'BinaryExpression': {
      const { operator, left, right } = syntax
      // jsep binds a minus sign first, but -x^2 means -(x^2).
      if (operator === '^' && left.type === 'UnaryExpression' && left.operator === '-' && !left.grouped) {
        return negate(inner({ ...syntax, left: left.argument }))
      }
      if (Object.hasOwn(OPERATORS, operator)) return OPERATORS[operator](inner(left), inner(right))
      throw new UserError(`"${operator}" is not an operator`)
    }
  }
  throw new UserError('this is not one expression; is an operator missing?')
}

jsep.hooks.add('gobble-token', function (this: jsep.HookScope, env) {
  if (this.char !== '(') return
  const group = this.gobbleGroup() as jsep.Expression | false
  if (group) env.node = this.gobbleTokenProperty({ ...group, grouped: true })
  else this.throwError('Empty brackets')
})

const parsed = new Map<string, jsep.Expression>()

function parse(text: string): jsep.Expression {
  try {
    if (!parsed.has(text)) parsed.set(text, jsep(text))
    return parsed.get(text)!
  } catch (error) {
    throw new UserError((error as Error).message)
  }
}

export function formula(text: string, scope: Scope): Tensor {
  try {
    return tensor(evaluate(parse(text), scope))
  } catch (error) {
    if (error instanceof UserError)
      error.message = `in "${text.replace(/\s+/g, ' ').trim()}": ${error.message}`
    throw error
  }
}

/** Formulas in order, each of which sees the ones before it. The keys are their names in the export too. */
export function equations<Name extends string>(
  scope: Scope,
  lines: Record<Name, string>,
): Record<Name, Tensor> {
  const known = { ...scope }
  const results = {} as Record<Name, Tensor>
  for (const name in lines) known[name] = results[name] = formula(lines[name], known)
  return named(results)
}
