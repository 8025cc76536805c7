/** JSON as Python writes it, which allows NaN, Infinity and whole numbers of any size. */

/** A JSON string, or an unclosed one to its line's end. Matching these first keeps a pattern out of their insides. */
export const jsonString = String.raw`"(?:\\.?|[^"\\\n]+)*"?`

const pattern = new RegExp(String.raw`("seed"\s*:\s*)(\d+)(?![\d.eE])|${jsonString}|NaN|Infinity`, 'g')
const spellings: Record<string, string> = { NaN: 'null', Infinity: '1e999' }

/** Reports nest about ten deep. JSON.parse has no limit, and runs out of memory. */
const deepest = 100

function checkNesting(text: string): void {
  let depth = 0
  for (const [token] of text.matchAll(new RegExp(String.raw`${jsonString}|[[\]{}]`, 'g'))) {
    depth += Number(token === '[' || token === '{') - Number(token === ']' || token === '}')
    if (depth > deepest) throw new Error(`it is nested more than ${deepest} deep`)
  }
}

/** NaN becomes null. The value of a `seed` becomes a decimal string, so that it keeps all its digits. */
export function parsePythonJson(text: string): unknown {
  checkNesting(text)
  return JSON.parse(
    text.replace(pattern, (token, key?: string, seed?: string) =>
      key ? `${key}"${seed}"` : (spellings[token] ?? token),
    ),
  )
}

/** The reverse, for a value whose `seed` is a decimal string. */
export function pythonJsonText(value: unknown): string {
  return `${JSON.stringify(value, null, 2).replace(/^(\s*"seed": )"(\d+)"/gm, '$1$2')}\n`
}

/** Now, as `datetime.isoformat` writes it. Python 3.10 cannot read a final Z. */
export function utcNow(): string {
  return new Date().toISOString().replace('Z', '+00:00')
}
