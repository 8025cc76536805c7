/** Python's lexical rules: names, literals, comments and long lines. */
import type { DType } from '../array/program'

const LINE_LENGTH = 100

const RESERVED = new Set(
  `False None True and as assert async await break class continue def del elif else except finally for from global
   if import in is lambda nonlocal not or pass raise return try while with yield
   importlib load_own estimate flops fnp make_tables math mean_propagation os print range rng slice str
   add_strips by_halves corner enter halves layout leaves_in make_workspaces ranges strassen
   len reserve_heap reversed times BUFFERS PRODUCTS
   sys tables tuple weights zip BaseEstimator Estimator SimpleNamespace BILL CAST DEPTH WIDTH`.split(/\s+/),
)

/** Words become snake_case; the capitals of the maths, as in `gP` or `KU`, stay. */
export function identifier(name: string): string {
  const snake = name
    .replace(/(?<=[a-z\d])[A-Z](?=[a-z])/g, (initial) => `_${initial.toLowerCase()}`)
    .replace(/\W/g, '_')
    .replace(/^(?=\d|$)/, 'x')
  return RESERVED.has(snake) ? `${snake}_` : snake
}

/** `name`, or else `name_2`, `name_3`, … */
export function firstFree(name: string, isFree: (candidate: string) => boolean): string {
  let candidate = name
  for (let suffix = 2; !isFree(candidate); suffix++) candidate = `${name}_${suffix}`
  return candidate
}

export function floatLiteral(value: number): string {
  if (!Number.isFinite(value)) return value > 0 ? 'math.inf' : '-math.inf'
  const magnitude = Math.abs(value)
  if (magnitude > 0 && magnitude < 1e-3) return value.toExponential()
  return /[.e]/.test(String(value)) ? String(value) : `${value}.0`
}

export const pythonInteger = (value: number): string => value.toLocaleString('en').replaceAll(',', '_')
/** A name for a literal that has become a variable. */
export const kindOfLiteral = (text: string): string => (/^\d+$/.test(text) ? 'size' : 'factor')
export const dtypeName = (dtype: DType): string => (dtype === 'bool' ? 'fnp.bool_' : `fnp.${dtype}`)
export const tuple = (items: readonly string[]): string =>
  `(${items.join(', ')}${items.length === 1 ? ',' : ''})`
export const indent = (lines: readonly string[]): string[] => lines.map((line) => line && `    ${line}`)

/** Any text as one line that is safe inside a comment. */
export function oneLine(text: string): string {
  return text.replace(/[\s\p{Cc}\p{Cf}\p{Cs}]+/gu, ' ').trim()
}

function fill(words: readonly string[], width: number): string[] {
  const lines: string[] = []
  for (const word of words) {
    if (lines.length && lines.at(-1)!.length + word.length < width) lines[lines.length - 1] += ` ${word}`
    else lines.push(word)
  }
  return lines
}

/** Any text as a docstring that holds exactly its words. */
export function docstring(text: string): string[] {
  const paragraphs = text.split(/\n\s*\n/).map((paragraph) => oneLine(paragraph).replace(/["\\]/g, '\\$&'))
  const lines = paragraphs
    .filter(Boolean)
    .flatMap((paragraph) => ['', ...fill(paragraph.split(' '), LINE_LENGTH - 10)])
  const [, first = '', ...rest] = lines
  return rest.length ? [`"""${first}`, ...rest, '"""'] : [`"""${first}"""`]
}

/** Breaks a long line of code after the commas of its last outermost bracket. */
export function wrap(line: string): string[] {
  if (line.length <= LINE_LENGTH || /^\s*#/.test(line)) return [line]
  let [depth, open, close] = [0, -1, -1]
  for (const { 0: bracket, index } of line.matchAll(/[()[\]]/g)) {
    if ('(['.includes(bracket)) {
      if (depth++ === 0) open = index
    } else if (--depth === 0) close = index
  }
  const items = line.slice(open + 1, close).split(/(?<=,) /)
  if (open < 0 || items.length === 1) return [line]
  const margin = /^ */.exec(line)![0]
  const body = fill(items, LINE_LENGTH - margin.length - 4).map((part) => `${margin}    ${part}`)
  return [line.slice(0, open + 1), ...body, margin + line.slice(close)]
}
