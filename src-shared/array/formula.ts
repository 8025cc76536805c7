/**
 * Formulas written as the maths is written. jsep parses them; nothing is evaluated as code.
 *
 *     + - * / ^   elementwise, with numpy's broadcasting      a @ b   matrix product, or dot product
 *     u ⊗ v       outer product                                v↓      v as a column, scaling rows
 *     M.T         transpose                                    G[2], source.U   members of the scope
 *     c ? a : b   `where`                                      < > <= >= == != && ||   masks, as 0 and 1
 *     has(x)      1 if x is given, else 0                      stack[0]   one matrix of a stack
 *
 * Where c is a plain number or a switch, only the branch that it chooses is read: `has(X) ? P * X : 0`.
 * `* / @ ⊗` bind equally, from the left. The functions are those of formula-words.ts, and any in the scope.
 */
import type jsep from 'jsep'
import { UserError } from '../errors'
import { parse, type Syntax } from './formula-syntax'
import { COMPARISONS, FUNCTIONS, OPERATORS, negate, tensor, value, type Operator } from './formula-words'
import * as array from './operations'
import { Tensor, named } from './trace'

type Scope = Readonly<Record<string, unknown>>

function member(owner: unknown, key: string): unknown {
  if (owner instanceof Tensor) {
    if (key === 'T') return array.transpose(owner)
    if (owner.shape.length === 3 && /^\d+$/.test(key)) return array.select(owner, 0, Number(key))
    throw new UserError(`"${key}" is not defined on an array, which has only .T and cannot be indexed`)
  }
  if (typeof owner === 'object' && owner && Object.hasOwn(owner, key)) return (owner as Scope)[key]
  throw new UserError(`"${key}" is not defined`)
}

function variable(name: string, scope: Scope): unknown {
  if (Object.hasOwn(scope, name)) return scope[name]
  if (name === 'pi') return Math.PI
  throw new UserError(`"${name}" is not defined. The names here are ${Object.keys(scope).join(', ')}`)
}

function call(name: string, operands: unknown[], scope: Scope): unknown {
  const isInScope = Object.hasOwn(scope, name)
  if (isInScope && typeof scope[name] === 'function') return (scope[name] as Operator)(...operands)
  if (!Object.hasOwn(FUNCTIONS, name))
    throw new UserError(
      isInScope
        ? `"${name}" is not a function; is an operator missing?`
        : `"${name}" is not defined. The functions are ${Object.keys(FUNCTIONS).join(', ')}`,
    )
  const [arity, operator] = FUNCTIONS[name]
  if (operands.length !== arity) throw new UserError(`${name} takes ${arity} argument${arity > 1 ? 's' : ''}`)
  return operator(...operands)
}

/** Whether a name or a member is there. It is no error if it is not. */
function has({ arguments: [asked, ...others] }: jsep.CallExpression, scope: Scope): boolean {
  const syntax = asked as Syntax | undefined
  if (others.length === 0 && syntax?.type === 'Identifier') return scope[syntax.name] !== undefined
  if (others.length > 0 || syntax?.type !== 'MemberExpression' || syntax.computed)
    throw new UserError('has takes one name')
  const [owner, key] = [Object(evaluate(syntax.object, scope)) as Scope, String(syntax.property.name)]
  return Object.hasOwn(owner, key) && owner[key] !== undefined
}

const isBareComparison = ({ operator, grouped }: jsep.Expression): boolean =>
  !grouped && Object.hasOwn(COMPARISONS, String(operator))

function evaluate(expression: jsep.Expression, scope: Scope): unknown {
  const syntax = expression as Syntax
  switch (syntax.type) {
    case 'Literal':
      return value(syntax.value)
    case 'Identifier':
      return variable(syntax.name, scope)
    case 'MemberExpression':
      return member(
        evaluate(syntax.object, scope),
        String(syntax.computed ? evaluate(syntax.property, scope) : syntax.property.name),
      )
    case 'CallExpression':
      if (syntax.callee.name === 'has' && !Object.hasOwn(scope, 'has')) return Number(has(syntax, scope))
      if (syntax.callee.type === 'Identifier')
        return call(
          String(syntax.callee.name),
          syntax.arguments.map((part) => evaluate(part, scope)),
          scope,
        )
      // Names the cause of np.abs(a).
      evaluate(syntax.callee, scope)
      break
    case 'ConditionalExpression': {
      const test = evaluate(syntax.test, scope)
      if (typeof test === 'number' || typeof test === 'boolean')
        return value(evaluate(test ? syntax.consequent : syntax.alternate, scope))
      return array.where(
        tensor(test),
        value(evaluate(syntax.consequent, scope)),
        value(evaluate(syntax.alternate, scope)),
      )
    }
    case 'UnaryExpression':
      if (syntax.operator === '↓') return array.column(tensor(evaluate(syntax.argument, scope)))
      if (syntax.operator === '-') return negate(evaluate(syntax.argument, scope))
      if (syntax.operator === '+') return evaluate(syntax.argument, scope)
      throw new UserError(`"${syntax.operator}" is not an operator`)
    case 'BinaryExpression': {
      const { operator, left, right } = syntax
      // jsep binds a minus sign first, but -x^2 means -(x^2).
      if (operator === '^' && left.type === 'UnaryExpression' && left.prefix && !left.grouped)
        return evaluate({ ...left, argument: { ...syntax, left: left.argument } }, scope)
      if (Object.hasOwn(COMPARISONS, operator) && [left, right].some(isBareComparison))
        throw new UserError('comparisons do not chain; write a < b && b < c')
      if (Object.hasOwn(OPERATORS, operator))
        return OPERATORS[operator](evaluate(left, scope), evaluate(right, scope))
      throw new UserError(`"${operator}" is not an operator`)
    }
  }
  throw new UserError('this is not one expression; is an operator missing?')
}

function evaluated<Result>(text: string, scope: Scope, checked: (result: unknown) => Result): Result {
  if (!text.trim()) throw new UserError('the formula is empty')
  try {
    return checked(evaluate(parse(text), scope))
  } catch (error) {
    if (error instanceof UserError)
      error.message = `in "${text.replace(/\s+/g, ' ').trim()}": ${error.message}`
    throw error
  }
}

export const formula = (text: string, scope: Scope): Tensor => evaluated(text, scope, tensor)

/** The same, where the result may also be a plain number. */
export const valueOfFormula = (text: string, scope: Scope): array.Value => evaluated(text, scope, value)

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
