import { experimentLimits } from './api/experiments'
import type { Dimension, SweepValue } from './api/studies'
import { UserError } from './errors'
import { formatNumber, parseNumber } from './format'

/**
 * Reads the values of a sweep: a list (`1000,2000,4000`), an even range (`0.98:1:21`, from, to and count)
 * or a geometric one (`1e-6:1e-3:10:log`). With `whole`, a range is rounded and its repeats are dropped.
 */
export function parseValues(text: string, whole = false): SweepValue[] {
  // A formula has a colon after its question mark.
  if (/^[^?]*:/.test(text)) return parseRange(text, whole)
  const items = itemsOf(text)
  if (items.includes('')) throw new UserError(`"${text}" has an empty value. Write a list such as 1,2,4.`)
  if (hasCommaInNumber(text, items))
    throw new UserError(
      `Commas part the values of "${text}", so they cannot be in a number. Write 1500 or 0.05. If each comma does part two values, put a space after it.`,
    )
  return items.map((item) =>
    /^(true|false)$/i.test(item) ? item.toLowerCase() === 'true' : (parseNumber(item) ?? item),
  )
}

/** The widths or depths of a scaling study, typed as `parseValues` reads them. */
export function parseSizes(dimension: Dimension, text: string): number[] {
  const values = parseValues(text, true)
  const odd = values.find((value) => !Number.isSafeInteger(value) || Number(value) < 1)
  if (odd !== undefined) throw new UserError(`A ${dimension} is a whole number from 1, not "${odd}".`)
  return [...new Set(values as number[])]
}

/** As a table or a chart shows it. */
export const formatValue = (value: SweepValue): string =>
  typeof value === 'number' ? formatNumber(value) : String(value)

/**
 * Whether a comma may group thousands or mark decimals. `64,128,256` is taken as a list, since it is in order;
 * `1,500,2,500` is not, `0,5,0,75` repeats a value, and `1,250, 3,500` has two kinds of comma.
 */
function hasCommaInNumber(text: string, items: string[]): boolean {
  if (items.slice(1).some((item) => /^0\d/.test(item))) return true
  if (!/\d,\d/.test(text) || !items.every((item) => /^[-+]?\d+$/.test(item))) return false
  const numbers = items.map(Number)
  const directions = new Set(numbers.slice(1).map((number, at) => Math.sign(number - numbers[at])))
  const mayBeGrouped = /(?<!\d)\d{1,3},\d{3}(?!\d)/.test(text)
  const isSpaced = /,\s/.test(text)
  const mayBeDecimals = /^(\s*[-+]?\d+,\d+(,|\s*$))+$/.test(text)
  const repeats = new Set(numbers).size < numbers.length
  return (mayBeGrouped && (isSpaced || directions.size > 1)) || (mayBeDecimals && (isSpaced || repeats))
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
