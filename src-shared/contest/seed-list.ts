import { UserError } from '../errors'
import { parseSeed } from './seeds'

const comment = /(?:#(?=\s|$)|\/\/).*/
const heading = /^"?(?:mlp[_ ]?)?seeds?"?[,;\s]*$/i
const groupedDigits = /^"(\d{1,3}(?:[,. ]\d{3})+)"|^(\d{1,3}(?:,\d{3}){5,6})$/

function itemsOf(line: string): string[] {
  const grouped = groupedDigits.exec(line)
  if (grouped)
    throw new UserError(
      `"${grouped[1] ?? grouped[2]}" looks like one seed with its digits grouped. Write digits only.`,
    )
  return line.split(/[\s,;]+/).filter(Boolean)
}

function seedOf(item: string): string {
  const text = item.replace(/^(["'])(.*)\1$/, '$2')
  if (/^\d+(\.\d+)?e\+?\d+$|^\d{16,}\.0+$/i.test(text))
    throw new UserError(
      `The seed ${text} was written as a float, and may have lost digits. Keep seeds as text.`,
    )
  return parseSeed(text)
}

/**
 * Reads seeds parted by commas, semicolons, spaces or lines, or the JSON array that `whest dataset bake` takes.
 * It never goes through JSON.parse, which would round a 63-bit seed.
 */
export function parseSeedList(text: string): string[] {
  const lines = text
    .split(/[\r\n]+/)
    .map((line) => line.replace(comment, '').trim())
    .filter(Boolean)
  if (heading.test(lines[0] ?? '')) lines.shift()
  const isArray = lines[0]?.startsWith('[') && lines.at(-1)!.endsWith(']')
  const rows = isArray
    ? [
        lines
          .join(' ')
          .slice(1, -1)
          .split(/[\s,]+/)
          .filter(Boolean),
      ]
    : lines.map(itemsOf)
  if (rows.length > 1 && rows.every((row) => row.length > 1))
    throw new UserError(
      'The list of seeds looks like a table of several columns. Keep only that of the seeds.',
    )
  const seeds = rows.flat().map(seedOf)
  if (seeds.length === 0) throw new UserError('The list of seeds is empty.')
  return seeds
}
