import Papa from 'papaparse'
import { UserError } from '../errors'
import { parseSeed } from './seeds'

/** Quoted text is matched first, so that nothing in it opens a comment. */
const quotedOrComment = /("[^"]*")|(?:#(?=\s|$)|(?<!:)\/\/).*/g
/** The first is preferred, in a table that has both. */
const headings = [/^'?mlp[_ -]?seeds?'?$/i, /^'?seeds?'?$/i]
/** A title and blank rows may stand above the heading. */
const mostRowsAboveHeading = 10
/** In quotes; as long as a real seed; or with a group that no seed of its own would start like. */
const groupedDigits = /^"\d{1,3}(?:[,.\s]\d{3})+"|^\d{1,3}(?:(?:[,\s]\d{3}){5,6}|(?=.*\D0)(?:[,\s]\d{3})+)$/

const unquoted = (item: string): string => item.replace(/^(["'])(.*)\1$/, '$2')

function rowsOf(text: string, delimiter: string, preview = 0): string[][] {
  const transform = (cell: string): string => cell.trim()
  return Papa.parse<string[]>(text, { delimiter, preview, transform, skipEmptyLines: 'greedy' }).data
}

/** The cells under the heading of the seeds, in a table of several columns; otherwise the lines, less any heading. */
function linesOf(text: string): string[] {
  const lines = text
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean)
  for (const heading of headings)
    for (const delimiter of [',', ';', '\t']) {
      const isHeading = (cell: string): boolean => heading.test(cell)
      const top = rowsOf(text, delimiter, mostRowsAboveHeading).findIndex((row) => row.some(isHeading))
      if (top < 0) continue
      const rows = rowsOf(text, delimiter)
      const titles = rows[top]
      const column = titles.findIndex(isHeading)
      if (
        rows.slice(0, top).some((row) => /^\d+$/.test(row[column])) ||
        titles.findLastIndex(isHeading) > column
      )
        throw new UserError(
          `The list has seeds outside the one column headed "${titles[column]}". Keep them together.`,
        )
      if (titles.length === 1) return lines.slice(lines.findIndex((line) => isHeading(unquoted(line))) + 1)
      if (rows.at(-1)!.some((cell) => /^(grand )?(total|sum):?$/i.test(cell)))
        throw new UserError('The last row of the table is a total, not a seed. Delete it.')
      const quoted = new Set(text.match(/"[\d,.\s]+"/g))
      return rows.slice(top + 1).map((row) => {
        if (row.length !== titles.length || !row[column])
          throw new UserError(
            `The row "${row.join(delimiter).slice(0, 60)}" has no seed in line with the heading.`,
          )
        // Quotes vouch for a seed that looks rounded, and keep one with grouped digits in one piece.
        return quoted.has(`"${row[column]}"`) ? `"${row[column]}"` : row[column]
      })
    }
  return lines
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
  const lines = linesOf(text.replace(/\r\n?/g, '\n').replace(quotedOrComment, '$1'))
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
