import type { z } from 'zod'
import { UserError } from './errors'

/** Validates, or throws one sentence that names the first field at fault. */
export function parseOrExplain<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  heading: string,
): z.output<Schema> {
  const parsed = schema.safeParse(value)
  if (parsed.success) return parsed.data
  const [{ path, message }] = parsed.error.issues
  throw new UserError(
    `${heading}: ${message}${path.length > 0 ? ` (at ${path.map(String).join('.')})` : ''}.`,
  )
}
