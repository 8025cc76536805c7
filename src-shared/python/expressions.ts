/** The Python for each operation. */
import {
  REDUCTION_OPS,
  dispatch,
  sameRule,
  sizeOf,
  type Node,
  type NodeOf,
  type OpTable,
  type Shape,
} from '../array/program'
import { UserError } from '../errors'
import type { Call, Fusion, Key } from '../meter/call'
import { subscriptsOf } from '../meter/einsums'
import { dtypeName, floatLiteral, tuple } from './text'

export interface Expression {
  text: string
  /** How tightly it binds, as in Python's grammar. */
  precedence: number
}

const [COMPARISON, SUM, PRODUCT, SIGN, ATOM] = [1, 2, 3, 4, 5]

export const atom = (text: string): Expression => ({ text, precedence: text.startsWith('-') ? SIGN : ATOM })

export interface Context {
  operands: readonly Expression[]
  /** The first operand's. */
  shape: Shape
  /** Prints a size or an index. Where it differs between calls or turns, the printer puts a name there. */
  whole: (value: number) => string
  /** The expression that loads a constant from the shipped data. */
  shipped: () => string
}

/** Constants with more values than this go in the data file. */
const INLINE_VALUES = 32

export const isShipped = (node: Node): node is NodeOf<'constant'> =>
  node.op === 'constant' && node.attributes.values.length > INLINE_VALUES

type Rule = (node: Node, context: Context) => Expression

const bound = ({ text, precedence }: Expression, least: number): string =>
  precedence < least ? `(${text})` : text
const texts = ({ operands }: Context): string[] => operands.map(({ text }) => text)
const call = (name: string, ...args: string[]): Expression => atom(`${name}(${args.join(', ')})`)
const suffixed = ({ operands: [x] }: Context, suffix: string): Expression => atom(bound(x, ATOM) + suffix)

const calling =
  (name: string): Rule =>
  (_, context) =>
    call(name, ...texts(context))

/** Brackets keep the traced order of evaluation, on which both rounding and the bill depend. */
const infix =
  (symbol: string, precedence: number): Rule =>
  (_, { operands: [a, b] }) => ({
    text: `${bound(a, Math.max(precedence, SUM))} ${symbol} ${bound(b, precedence + 1)}`,
    precedence,
  })

const indexed = (context: Context, axis: number, index: string): Expression =>
  suffixed(context, `[${':, '.repeat(axis)}${index}]`)

function keyText(key: Key, { whole }: Context): string {
  if (key.kind !== 'range') return key.kind === 'at' ? whole(key.index) : 'None'
  const { start, stop, step, length } = key
  return [start > 0 ? whole(start) : '', stop < length ? whole(stop) : '', ...(step > 1 ? [step] : [])].join(
    ':',
  )
}

/** A list, with each run of consecutive items of another list spliced in as a slice. */
export function list(items: readonly string[]): string {
  const runs: { text: string; owner?: string; start: number; stop: number }[] = []
  for (const text of items) {
    const [, owner, index] = /^(\w+)\[(\d+)\]$/.exec(text) ?? []
    const last = runs.at(-1)
    if (owner && last?.owner === owner && last.stop === Number(index)) last.stop++
    else runs.push({ text, owner, start: Number(index), stop: Number(index) + 1 })
  }
  const parts = runs.map(({ text, owner, start, stop }) =>
    stop - start > 1 ? `*${owner}[${start || ''}:${stop}]` : text,
  )
  return `[${parts.join(', ')}]`.replace(/^\[\*([^,]+)\]$/, '$1')
}

function nested(values: readonly string[], [length, ...inner]: Shape): string {
  if (inner.length === 0) return `[${values.join(', ')}]`
  const size = sizeOf(inner)
  const rows = Array.from({ length }, (_, row) => nested(values.slice(row * size, (row + 1) * size), inner))
  return `[${rows.join(', ')}]`
}

const dtypeOf = ({ dtype }: Node): string => `dtype=${dtypeName(dtype)}`
const shapeOf = ({ shape }: Node, { whole }: Context): string => tuple(shape.map(whole))

const RULES: OpTable<[context: Context], Expression> = {
  weights: ({ attributes }) => atom(`weights[${attributes.layer}]`),
  input: ({ attributes: { name }, block }) => {
    throw new UserError(`Block "${block}" is given "${name}" at each run, which an export cannot be.`)
  },
  scalar: ({ attributes }) => atom(floatLiteral(attributes.value)),
  constant: (node, { shipped }) => {
    const { values, shape, dtype } = node.attributes
    if (values.length > INLINE_VALUES) return atom(shipped())
    return call(
      'fnp.array',
      nested(
        Array.from(values, (value) => (dtype === 'int64' ? String(value) : floatLiteral(value))),
        shape,
      ),
      dtypeOf(node),
    )
  },
  full: (node, context) => {
    const { value } = node.attributes
    if (value === 0) return call('fnp.zeros', shapeOf(node, context), dtypeOf(node))
    if (value === 1) return call('fnp.ones', shapeOf(node, context), dtypeOf(node))
    return call('fnp.full', shapeOf(node, context), floatLiteral(value), dtypeOf(node))
  },
  eye: (node, { whole }) => call('fnp.eye', whole(node.shape[0]), dtypeOf(node)),
  normal: (node, context) => call('rng.standard_normal', shapeOf(node, context), dtypeOf(node)),

  ...sameRule(
    [
      'abs',
      'sign',
      'square',
      'sqrt',
      'exp',
      'log',
      'arcsin',
      'tanh',
      'arcsinh',
      'maximum',
      'minimum',
      'where',
    ],
    ((node, context) => call(`fnp.${node.op}`, ...texts(context))) satisfies Rule,
  ),
  ...sameRule(['cholesky', 'solve', 'qr', 'eigh'], ((node, context) =>
    call(`fnp.linalg.${node.op}`, ...texts(context))) satisfies Rule),
  ...sameRule(
    REDUCTION_OPS,
    ({ op, attributes: { axis } }: NodeOf<'sum' | 'mean' | 'max'>, context: Context) =>
      call(`fnp.${op}`, ...texts(context), ...(axis === null ? [] : [`axis=${axis}`])),
  ),
  negative: (_, { operands: [x] }) => ({ text: `-${bound(x, ATOM)}`, precedence: SIGN }),
  add: infix('+', SUM),
  subtract: infix('-', SUM),
  multiply: infix('*', PRODUCT),
  divide: infix('/', PRODUCT),
  greater: infix('>', COMPARISON),
  greaterEqual: infix('>=', COMPARISON),
  logicalAnd: calling('fnp.logical_and'),
  normCdf: calling('flops.stats.norm.cdf'),
  normPdf: calling('flops.stats.norm.pdf'),
  cast: ({ dtype }, context) => suffixed(context, `.astype(${dtypeName(dtype)})`),

  matmul: infix('@', PRODUCT),
  outer: calling('fnp.outer'),
  gram: (_, { operands: [x] }) => call('fnp.einsum', '"si,sj->ij"', x.text, x.text),
  sandwich: (_, { operands: [s, w] }) => call('fnp.einsum', '"ij,ia,jb->ab"', s.text, w.text, w.text),

  transpose: ({ attributes: { axes } }, context) =>
    axes.length === 2
      ? suffixed(context, '.T')
      : call('fnp.transpose', ...texts(context), tuple(axes.map(String))),
  slice: ({ attributes: { axis, ...range } }, context) =>
    indexed(context, axis, keyText({ kind: 'range', ...range, length: context.shape[axis] }, context)),
  select: ({ attributes: { axis, index } }, context) => indexed(context, axis, context.whole(index)),
  expand: ({ attributes: { axis } }, context) => indexed(context, axis, 'None'),
  diagonal: calling('fnp.diagonal'),

  reshape: (node, context) => call('fnp.reshape', ...texts(context), shapeOf(node, context)),
  concatenate: ({ attributes: { axis } }, context) =>
    call('fnp.concatenate', list(texts(context)), ...(axis ? [`axis=${axis}`] : [])),
  stack: (_, context) => call('fnp.stack', list(texts(context))),
  take: ({ attributes: { axis } }, context) => call('fnp.take', ...texts(context), `axis=${axis}`),
  diag: calling('fnp.diag'),
  /** A statement, whose value is its first operand. */
  withDiagonal: calling('fnp.fill_diagonal'),
  asSymmetric: (_, context) => call('flops.as_symmetric', ...texts(context), 'symmetry=(0, 1)'),
  argsort: (_, context) => call('fnp.argsort', ...texts(context), 'kind="stable"'),
  part: ({ attributes: { index } }, context) => indexed(context, 0, String(index)),
}

/** For more than two factors, whose order flopscope would otherwise choose. */
export const TIMES_SOURCE = `def times(subscripts, *factors):
    """An einsum that multiplies its factors from the left."""
    path = [(0, 1), *((0, last) for last in range(len(factors) - 2, 0, -1))]
    return fnp.einsum(subscripts, *factors, optimize=path)`

function fusedExpression({ op }: Call, fused: Fusion, context: Context): Expression {
  const operands = texts(context)
  const along = 'axis' in fused && fused.axis > 0 ? [`axis=${fused.axis}`] : []
  switch (fused.kind) {
    case 'index': {
      const keys = fused.keys.map((key) => keyText(key, context)).join(', ')
      return suffixed(context, `[${keys.replace(/(, :)+$/, '')}]`)
    }
    case 'views':
      if (!fused.cuts) return call('fnp.unstack', ...operands, ...along)
      return call('fnp.split', ...operands, `[${fused.cuts.map(context.whole).join(', ')}]`, ...along)
    case 'view':
      return indexed(context, 0, String(fused.index))
    case 'join':
      return call(`fnp.${fused.as}`, list(operands), ...along)
    case 'einsum':
      return call(operands.length > 2 ? 'times' : 'fnp.einsum', `"${subscriptsOf(fused)}"`, ...operands)
    case 'strassen':
      if (op === 'gram')
        return call(
          'flops.as_symmetric',
          `strassen(${operands[0]}.T, ${operands[0]}, symmetric=True)`,
          'symmetry=(0, 1)',
        )
      return call(
        'strassen',
        ...operands,
        ...(typeof fused.product.leaves === 'number' ? ['symmetric=True'] : []),
      )
  }
}

export const expressionOf = (node: Call, context: Context): Expression =>
  node.fused ? fusedExpression(node, node.fused, context) : dispatch(RULES, node, context)

/** The discount for symmetry needs the same Python object twice, so this operand must be a variable. */
export function repeatedOperand(node: Node): number | undefined {
  return node.op === 'gram' ? node.inputs[0] : node.op === 'sandwich' ? node.inputs[1] : undefined
}
