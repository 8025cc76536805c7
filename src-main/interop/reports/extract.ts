/** Finds the JSON in what a user saved from a command's output. */
import { messageOf, UserError } from '#shared/errors'
import { jsonString, parsePythonJson } from '../../files/python-json'

/**
 * The outermost objects, in one pass. Within one that never closes, which is a stray print or a file cut short,
 * only those that start a line count.
 */
function objectsIn(text: string): { objects: string[]; isUnfinished: boolean } {
  const [opening, token] = [/\{(?=\s*")/g, new RegExp(`${jsonString}|[{}]`, 'g')]
  const open: number[] = []
  const closed: { start: number; end: number }[] = []
  for (let at = 0; ;) {
    const pattern = open.length > 0 ? token : opening
    pattern.lastIndex = at
    const match = pattern.exec(text)
    if (!match) break
    at = pattern.lastIndex
    if (match[0] === '{') open.push(match.index)
    if (match[0] !== '}') continue
    const start = open.pop()!
    if (open.length > 0 && text[start - 1] !== '\n') continue
    while (closed.length > 0 && closed.at(-1)!.start > start) closed.pop()
    closed.push({ start, end: at })
  }
  return { objects: closed.map(({ start, end }) => text.slice(start, end)), isUnfinished: open.length > 0 }
}

/** The one object whose text holds `mark`. Warnings, and the estimator's own prints, may lie around it. */
export function extractJson(text: string, name: string, mark: RegExp): Record<string, unknown> {
  const refusal = (fault: string): UserError =>
    new UserError(`${name} is not a report: ${fault}. Save one with \`whest run … --json > report.json\`.`)
  try {
    const { objects, isUnfinished } = objectsIn(text)
    const found = objects.filter((object) => mark.test(object))
    if (found.length === 1) return parsePythonJson(found[0]) as Record<string, unknown>
    if (found.length > 1)
      throw new UserError(`${name} holds ${found.length} reports. Save each in a file of its own.`)
    throw refusal(
      isUnfinished ? 'its JSON stops before the end, so the file was cut short' : 'it holds no results',
    )
  } catch (error) {
    throw error instanceof UserError ? error : refusal(`its JSON is broken (${messageOf(error)})`)
  }
}
