import { experimentLimits, type SweepValue } from './api/experiments'
import { UserError } from './errors'
import { parseNumber } from './format'

/**
 * Reads the values of a sweep: a list (`1000,2000,4000`), an even range (`0.98:1:21`, from, to and count)
 * or a geometric one (`1e-6:1e-3:10:log`). With `whole`, a range is rounded and its repeats are dropped.
 */
export function parseValues(text: string, whole = false): SweepValue[] {
  // A formula has a colon after its question mark.
  if (/^[^?]*:/.test(text)) return parseRange(text, whole)
  const items = itemsOf(text)
  if (items.includes('')) throw new UserError(`"${text}" has an empty value. Write a list such as 1,2,4.`)
  if (items.slice(1).some((item) => /^0\d/.test(item)))
    throw new UserError(
      `Commas part the values of "${text}", so they cannot be in a number. Write 2000 or 0.05.`,
    )
  return items.map((item) =>
    /^(true|false)$/i.test(item) ? item.toLowerCase() === 'true' : (parseNumber(item) ?? item),
  )
}

/** A comma in brackets belongs to its formula. */
function itemsOf(list: string): string[] {
  const items = ['']
  let depth = 0
  for (const character of list) {
    depth += Number(character === '(') - Number(character === ')')
    if (character === ',' && depth <= 0) items.push('')
    else items[items.length - 1] += character
  }
  return items.map((item) => item.trim())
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
    const value = geometric ? from ** (1 - along) * to ** along : from * (1 - along) + to * along
    return whole ? Math.round(value) : Number(value.toPrecision(12))
  })
  return [...new Set(values)]
}
