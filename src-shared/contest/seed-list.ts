import { UserError } from '../errors'
import { parseSeed } from './seeds'

const comment = /(?:#(?=\s|$)|\/\/).*/
const heading = /^(?:mlp[_ ]?)?seeds?$/i
/** In quotes; as long as a real seed; or with a group that no seed of its own would start like. */
const groupedDigits = /^"\d{1,3}(?:[,.\s]\d{3})+"|^\d{1,3}(?:(?:[,\s]\d{3}){5,6}|(?=.*\D0)(?:[,\s]\d{3})+)$/

const unquoted = (item: string): string => item.replace(/^(["'])(.*)\1$/, '$2')
const cellsOf = (line: string): string[] => line.split(/[,;\t]/).map((cell) => cell.trim())

/** The lines under a heading, cut down to its column where there are several. */
function underHeading(lines: string[]): string[] {
  const titles = cellsOf(lines[0] ?? '')
  const column = titles.findIndex((title) => heading.test(unquoted(title)))
  if (column < 0) return lines
  if (titles.length === 1) return lines.slice(1)
  return lines.slice(1).flatMap((line) => {
    const cells = cellsOf(line)
    if (!cells.some(Boolean)) return []
    if (cells.length === titles.length && cells[column]) return [cells[column]]
    throw new UserError(`The row "${line.slice(0, 60)}" has no seed in line with the heading.`)
  })
}

function itemsOf(line: string): string[] {
  const [grouped] = groupedDigits.exec(line) ?? []
  if (grouped)
    throw new UserError(
      `${grouped.slice(0, 40)} looks like one seed with its digits grouped. Write digits only, and part seeds by a comma and a space.`,
    )
  return line.split(/[\s,;]+/).filter(Boolean)
}

function seedOf(item: string): string {
  const text = unquoted(item)
  if (/^\d+(\.\d+)?e\+?\d+$|^\d{16,}\.0+$/i.test(text))
    throw new UserError(
      `The seed ${text} was written as a float, and may have lost digits. Keep seeds as text.`,
    )
  return parseSeed(text)
}

/** Spreadsheets, jq and pandas keep about 16 digits of a number. One 19-digit seed in 300 looks so by chance. */
function refuseRounded(items: string[]): void {
  const long = items.filter((item) => /^\d{19}$/.test(item))
  const isFloat = (seed: string): boolean => [Number(seed), BigInt(Number(seed))].map(String).includes(seed)
  if (long.every(isFloat) && (long.length > 1 || long[0]?.endsWith('0000')))
    throw new UserError(
      `Seeds such as ${long[0]} look rounded, as by a spreadsheet, and would give other MLPs. Copy them again as text, or put them in quotes if they are right.`,
    )
}

/**
 * Reads seeds parted by commas, semicolons, spaces or lines, a table with a column `mlp_seed`, or the JSON array
 * that `whest dataset bake` takes. It never goes through JSON.parse, which would round a 63-bit seed.
 */
export function parseSeedList(text: string): string[] {
  const lines = underHeading(
    text
      .split(/[\r\n]+/)
      .map((line) => line.replace(comment, '').trim())
      .filter(Boolean),
  )
  const isArray = lines[0]?.startsWith('[') && lines.at(-1)!.endsWith(']')
  const rows = isArray
    ? [
        lines
          .join(' ')
          .slice(1, -1)
          .match(/[^\s,]+/g) ?? [],
      ]
    : lines.map(itemsOf)
  if (rows.length > 1 && rows.every((row) => row.length > 1))
    throw new UserError(
      'The list of seeds looks like a table of several columns. Head that of the seeds mlp_seed, or keep it alone.',
    )
  const seeds = rows.flat().map(seedOf)
  if (seeds.length === 0) throw new UserError('The list of seeds is empty.')
  refuseRounded(rows.flat())
  return seeds
}
