/** From a formula's text to its syntax tree. formula.ts has the notation. */
import jsep from 'jsep'
import { UserError } from '../errors'

export type Syntax = jsep.CoreExpression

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

jsep.hooks.add('gobble-token', function (this: jsep.HookScope, env) {
  if (this.char !== '(') return
  const group = this.gobbleGroup() as jsep.Expression | false
  if (group) env.node = this.gobbleTokenProperty({ ...group, grouped: true })
  else this.throwError('Empty brackets')
})

/** Python's power, and the signs that text copied from a page or a paper has. */
const SPELLINGS: Record<string, string> = {
  '**': '^',
  '−': '-',
  '–': '-',
  '×': '*',
  '÷': '/',
  '≤': '<=',
  '≥': '>=',
  '\u00a0': ' ',
}

const parsed = new Map<string, jsep.Expression>()

export function parse(text: string): jsep.Expression {
  try {
    if (!parsed.has(text))
      parsed.set(text, jsep(text.replace(/\*\*|[^ -~]/g, (sign) => SPELLINGS[sign] ?? sign)))
    return parsed.get(text)!
  } catch (error) {
    throw new UserError((error as Error).message)
  }
}
