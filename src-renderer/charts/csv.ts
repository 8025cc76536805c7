import Papa from 'papaparse'
import type { Cell, Table } from './figure'

/**
 * Where a spreadsheet could find the start of a formula. One that expects semicolons ignores the quotes
 * of a comma-separated cell, and so starts new cells inside it.
 */
const FORMULA_START = /(^|[;\t\r\n])(?=[^\S\t\r\n]*[=+\-@＝＋－＠])/g

function safe(cell: Cell): Cell {
  if (typeof cell === 'string') return cell.replace(FORMULA_START, "$1'")
  return typeof cell === 'number' && !Number.isFinite(cell) ? null : cell
}

/** Numbers keep full precision. */
export function delimited({ columns, rows }: Table, delimiter: string): string {
  const cells = [columns, ...rows].map((row) => row.map(safe))
  return Papa.unparse(cells, { delimiter, quotes: (cell) => typeof cell === 'string' })
}

/** The byte-order mark tells Excel that the text is UTF-8. */
export function csvOf(table: Table): string {
  return `${Papa.BYTE_ORDER_MARK}${delimited(table, ',')}\r\n`
}
