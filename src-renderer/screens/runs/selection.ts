/** What a click or a key does to a selection of rows. The last id is the one in focus. */
export interface Gesture {
  /** Selects every row from the first one chosen to this one. */
  extend: boolean
  toggle: boolean
}

export function select(
  selected: readonly number[],
  rows: readonly number[],
  id: number,
  { extend, toggle }: Gesture,
): number[] {
  const [from, to] = [rows.indexOf(selected[0]), rows.indexOf(id)]
  if (extend && from >= 0) return from <= to ? rows.slice(from, to + 1) : rows.slice(to, from + 1).reverse()
  if (!toggle) return [id]
  return selected.includes(id) ? selected.filter((other) => other !== id) : [...selected, id]
}
