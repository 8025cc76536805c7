/** zod's findings in plain words. */
import type { z } from 'zod'
import { UserError } from './errors'
import { formatCount, formatNumber } from './format'

const kinds: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  bigint: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  tuple: 'a list',
  object: 'a set of named fields',
  record: 'a set of named fields',
}

/** A value as a message quotes it: short, and on one line. */
export function quoted(value: unknown): string {
  if (typeof value === 'function') return 'a function'
  if (typeof value === 'object' && value) return kinds[Array.isArray(value) ? 'array' : 'object']
  return (typeof value === 'string' ? JSON.stringify(value) : String(value)).replace(/(?<=^.{60}).{2,}/, '…')
}

const oneOf = (values: readonly unknown[]): string =>
  new Intl.ListFormat('en', { type: 'disjunction' }).format(values.map(quoted))

function bounded(
  { origin, inclusive, exact, input }: z.core.$ZodRawIssue,
  side: string,
  bound: unknown,
): string {
  const limit = Number(bound)
  if (origin === 'number' || origin === 'int' || origin === 'bigint') {
    const relation = inclusive === false ? (side === 'least' ? 'more than' : 'less than') : `at ${side}`
    return `must be ${relation} ${formatNumber(limit)}, not ${quoted(input)}`
  }
  if (side === 'least' && limit === 1 && !exact) return 'is empty'
  return `must hold ${exact ? 'exactly' : `at ${side}`} ${formatCount(limit, origin === 'string' ? 'character' : 'item')}`
}

/** What to say of a field, after its name. A schema's own message takes its place. */
export function plainly(issue: z.core.$ZodRawIssue): string {
  if (issue.input === undefined) return 'is missing'
  const given = quoted(issue.input)
  switch (issue.code) {
    case 'invalid_type':
      return `must be ${kinds[issue.expected] ?? `a ${issue.expected}`}, not ${given}`
    case 'invalid_value':
      return `must be ${oneOf(issue.values)}, not ${given}`
    case 'too_small':
      return bounded(issue, 'least', issue.minimum)
    case 'too_big':
      return bounded(issue, 'most', issue.maximum)
    case 'not_multiple_of':
      return `must be a multiple of ${formatNumber(issue.divisor)}, not ${given}`
    case 'unrecognized_keys': {
      const known = Object.keys((issue.inst as z.ZodObject).shape).join(', ')
      return `has no field ${quoted(issue.keys[0])}. Its fields are: ${known}`
    }
    case 'invalid_union':
      return Array.isArray(issue.options) ? `must be ${oneOf(issue.options)}` : `cannot be ${given}`
    default:
      return `cannot be ${given}`
  }
}

/** A message that starts with its verb is said of the field. Any other stands by itself. */
export function sentenceOf({ path, message }: z.core.$ZodIssue): string {
  const field = path.map(String).join('.')
  if (/^(must|is|has|cannot) /.test(message)) return `${field || 'it'} ${message}`
  return field ? `${message} (at ${field})` : message
}

/** Validates, or throws one sentence that names the first field at fault. */
export function parseOrExplain<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  heading: string,
): z.output<Schema> {
  const parsed = schema.safeParse(value, { error: plainly })
  if (parsed.success) return parsed.data
  const { issues } = parsed.error
  // A misspelt field is also a missing one, and the misspelling is the cause.
  const cause = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0]
  throw new UserError(`${heading}: ${sentenceOf(cause)}.`)
}
