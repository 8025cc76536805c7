import Papa from 'papaparse'
import type { Table } from './figure'

/** A spreadsheet would run text that starts like this as a formula. It gets a leading apostrophe. */
const FORMULA_START = /^(?:[\t\r\n]|\s*[=+\-@＝＋－＠])/

/** Numbers keep full precision. */
export function delimited({ columns, rows }: Table, delimiter: string): string {
  const cells = rows.map((row) =>
    row.map((cell) => (typeof cell === 'number' && !Number.isFinite(cell) ? null : cell)),
  )
  return Papa.unparse([columns, ...cells], {
    delimiter,
    escapeFormulae: FORMULA_START,
    quotes: (cell) => typeof cell === 'string',
  })
}

/** The byte-order mark tells Excel that the text is UTF-8. */
export function csvOf(table: Table): string {
  return `${Papa.BYTE_ORDER_MARK}${delimited(table, ',')}\r\n`
}
