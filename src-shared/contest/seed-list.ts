import { UserError } from '../errors'
import { parseSeed } from './seeds'

/**
 * Reads seeds parted by commas, semicolons, spaces or lines, or the JSON array that `whest dataset bake` takes.
 * It never goes through JSON.parse, which would round a 63-bit seed.
 */
export function parseSeedList(text: string): string[] {
  const body = text
    .replace(/#.*/g, '')
    .trim()
    .replace(/^(?:"?(?:mlp[_ ]?)?seeds?"?[,;\s]*\n)?\s*\[?|\]$/gi, '')
  const grouped = /^\s*"(\d{1,3}(?:[,. ]\d{3})+)"|^\s*(\d{1,3}(?:,\d{3}){5,6})\s*$/m.exec(body)
  if (grouped)
    throw new UserError(
      `"${grouped[1] ?? grouped[2]}" looks like one seed with its digits grouped. Write digits only.`,
    )
  const seeds = body
    .split(/[\s,;]+/)
    .map((item) => item.replace(/^(["'])(.*)\1$/, '$2'))
    .filter(Boolean)
    .map((item) => {
      if (/^\d(\.\d+)?e\+?\d+$/i.test(item))
        throw new UserError(`The seed ${item} has lost digits, as in a spreadsheet. Keep seeds as text.`)
      return parseSeed(item)
    })
  if (seeds.length === 0) throw new UserError('The list of seeds is empty.')
  return seeds
}
