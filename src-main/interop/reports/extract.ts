/** Finds the JSON in what a user saved from a command's output. */
import { messageOf, UserError } from '#shared/errors'
import { jsonString, parsePythonJson } from '../python-json'

/** The place just past the object that opens at `start`. */
function endOfObject(text: string, start: number): number | undefined {
  const token = new RegExp(`${jsonString}|[{}]`, 'g')
  token.lastIndex = start
  let depth = 0
  for (let match; (match = token.exec(text));) {
    if (match[0] === '{') depth++
    else if (match[0] === '}' && --depth === 0) return token.lastIndex
  }
  return undefined
}

/**
 * The one object that `isWanted` accepts. Warnings, and the estimator's own prints, may lie around it.
 * Windows PowerShell saves output as UTF-16, which for Python's ASCII JSON only puts a NUL between characters.
 */
export function extractJson(saved: string, name: string, isWanted: (value: object) => boolean): object {
  const text = saved.replaceAll('\0', '')
  const opening = /\{\s*"/g
  const found: object[] = []
  let fault: string | undefined
  while (opening.exec(text)) {
    const start = text.lastIndexOf('{', opening.lastIndex - 1)
    const end = endOfObject(text, start)
    if (end === undefined) {
      fault = 'its JSON stops before the end, so the file was cut short'
      break
    }
    opening.lastIndex = end
    try {
      const value = parsePythonJson(text.slice(start, end)) as object
      if (isWanted(value)) found.push(value)
    } catch (error) {
      fault = `its JSON is broken (${messageOf(error)})`
    }
  }
  if (found.length === 1) return found[0]
  if (found.length > 1)
    throw new UserError(`${name} holds ${found.length} reports. Save each in a file of its own.`)
  throw new UserError(
    `${name} is not a report: ${fault ?? 'it holds no results'}. Save one with \`whest run … --json > report.json\`.`,
  )
}
