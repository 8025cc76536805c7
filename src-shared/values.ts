import { experimentLimits, type SweepValue } from './api/experiments'
import { UserError } from './errors'
import { parseNumber } from './format'

/**
 * Reads the values of a sweep: a list (`1000,2000,4000`), an even range (`0.98:1:21`, from, to and count)
 * or a geometric one (`1e-6:1e-3:10:log`). With `whole`, a range is rounded and its repeats are dropped.
 */
export function parseValues(text: string, whole = false): SweepValue[] {
  if (text.includes(':')) return parseRange(text, whole)
  const items = text.split(',').map((item) => item.trim())
  if (items.includes('')) throw new UserError(`"${text}" has an empty value. Write a list such as 1,2,4.`)
  return items.map((item) =>
    item === 'true' || item === 'false' ? item === 'true' : (parseNumber(item) ?? item),
  )
}

function parseRange(text: string, whole: boolean): number[] {
  const parts = text.split(':').map((part) => part.trim())
  const geometric = parts.at(-1) === 'log'
  const numbers = (geometric ? parts.slice(0, -1) : parts).map(parseNumber)
  const [from, to, count = 11] = numbers
  if (from == null || to == null || count === null || numbers.length > 3)
    throw new UserError(`"${text}" is not a range. Write FROM:TO:COUNT, or FROM:TO:COUNT:log.`)
  if (!Number.isInteger(count) || count < 2 || count > experimentLimits.sweepPoints)
    throw new UserError(
      `The last number of "${text}" is the count of points: a whole number from 2 to ${experimentLimits.sweepPoints}.`,
    )
  if (geometric && (from <= 0 || to <= 0)) throw new UserError(`The log range "${text}" needs positive ends.`)
  const values = Array.from({ length: count }, (_, index) => {
    const along = index / (count - 1)
    const value = geometric ? from * (to / from) ** along : from * (1 - along) + to * along
    return whole ? Math.round(value) : Number(value.toPrecision(12))
  })
  return [...new Set(values)]
}
