/** Reading JSON from the store so that one damaged row costs that row alone. */
import type { Parameters, Store } from './store'

/** For a SELECT. libsql aborts the process on text that is not UTF-8, so text that may be damaged is read as bytes. */
export const asBytes = (text: string, name = text): string => `CAST(${text} AS BLOB) AS ${name}`

/** Undefined if it is damaged. */
export function jsonIn<Value>(bytes: ArrayBuffer | null): Value | undefined {
  try {
    return JSON.parse(Buffer.from(bytes!).toString())
  } catch {
    return undefined
  }
}

/** The rows whose `asBytes` columns all hold JSON, with those parsed. */
export function intactRows<Row>(store: Store, sql: string, parameters?: Parameters): Row[] {
  return store.all<object>(sql, parameters).flatMap((row) => {
    const cells = Object.entries(row).map(([name, cell]) => [
      name,
      cell instanceof ArrayBuffer ? jsonIn(cell) : cell,
    ])
    return cells.some(([, cell]) => cell === undefined) ? [] : [Object.fromEntries(cells) as Row]
  })
}
