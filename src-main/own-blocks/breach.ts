// Holds a value from a user's file against its contract, and points at the line that broke it.
import type { z } from 'zod'
import { plainly } from '#shared/explain'
import { errorAt } from './guard'

export interface SourceText {
  path: string
  text: string
}

/**
 * No stack leads to a value, so this looks for each of its keys in turn, as a field and not a variable, and stops at
 * the last that it finds.
 */
function lineOf(source: string, keys: readonly PropertyKey[]): number {
  const code = source.replace(/(?<=^|\s)(\/\/.*|\/\*[^]*?\*\/)/g, (comment) => comment.replace(/./g, ' '))
  let at = 0
  for (const key of keys.map(String).filter((name) => /^[A-Za-z]\w*$/.test(name))) {
    const field = key === 'return' ? /\breturn\b|$/ : new RegExp(`(?<![.\\w])${key}['"]?\\s*[:,(}]`)
    const found = field.exec(code.slice(at))
    if (found?.[0]) at += found.index
  }
  return code.slice(0, at).split('\n').length
}

/** `within` are the keys that lead to where the value is made, and `subject` is what to call it. */
export function holdTo(
  schema: z.ZodType,
  value: unknown,
  { path, text }: SourceText,
  within: readonly string[],
  subject: string,
): void {
  const issues = schema.safeParse(value, { error: plainly, reportInput: true }).error?.issues ?? []
  const fault = issues.find(({ code }) => code !== 'unrecognized_keys')
  if (!fault) return
  const isMissing = fault.input === undefined
  const owner = isMissing ? fault.path.slice(0, -1) : fault.path
  const [stray] = issues.flatMap((issue) =>
    issue.code === 'unrecognized_keys' && issue.path.join() === owner.join() ? issue.keys : [],
  )
  const keys = stray ? [...owner, stray] : fault.path
  const what = fault.path.length > 0 ? `in ${subject}, ${fault.path.join('.')}` : subject
  const complaint = stray && isMissing ? 'is missing' : fault.message
  throw errorAt(
    `${path}:${lineOf(text, [...within, ...keys])}`,
    `${what} ${complaint}.${stray ? ` Is "${stray}" misspelt?` : ''}`,
  )
}
