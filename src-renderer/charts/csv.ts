import Papa from 'papaparse'
import type { Table } from './figure'

/** A spreadsheet would run text that starts like this as a formula. It gets a leading apostrophe. */
const FORMULA_START = /^(?:[\t\r\n]|\s*[=+\-@＝＋－＠])/

/** Numbers keep full precision. The byte-order mark tells Excel that the text is UTF-8. */
export function csvOf({ columns, rows }: Table): string {
  const cells = rows.map((row) =>
    row.map((cell) => (typeof cell === 'number' && !Number.isFinite(cell) ? null : cell)),
  )
  const text = Papa.unparse([columns, ...cells], {
    escapeFormulae: FORMULA_START,
    quotes: (cell) => typeof cell === 'string',
  })
  return `${Papa.BYTE_ORDER_MARK}${text}\r\n`
}
