/** What a Python file imports and names, read off its text, so that nothing has to run. */

export interface Import {
  /** With a dot in front for each level of a relative one. */
  module: string
  /** Of `from module import …`. */
  names: string[]
  line: number
  /** It stands straight under a `try`. */
  isOptional: boolean
}

export interface Scan {
  /** Without comments, the text of strings, and the blocks that an import of the file never runs. */
  lines: string[]
  imports: Import[]
  /** The short strings of those lines. */
  strings: { text: string; line: number }[]
}

const prose =
  /"""[^]*?(?<!\\)"""|'''[^]*?(?<!\\)'''|"[^"\\\n]*(?:\\[^][^"\\\n]*)*"|'[^'\\\n]*(?:\\[^][^'\\\n]*)*'|#.*|\n/g
const neverRun = /^\s*if\s+(__name__\s*==\s*""|(\w+\.)?TYPE_CHECKING)\s*:/
const statement =
  /(?:^|[;:])[ \t]*(?:import[ \t]+([^\n;]+)|from[ \t]+([\w.]+)[ \t]+import[ \t]*(\([^)]*\)|[^\n;]+))|\n/gm
const longestName = 255

const indentOf = (line: string): number => line.search(/\S/)
const namesIn = (list: string): string[] => list.split(',').flatMap((item) => /[\w.]+/.exec(item)?.[0] ?? [])

function withoutDeadBlocks(lines: readonly string[]): string[] {
  let depth: number | undefined
  return lines.map((line) => {
    const indent = indentOf(line)
    if (depth !== undefined && indent >= 0 && indent <= depth) depth = undefined
    if (depth === undefined && neverRun.test(line)) depth = indent
    return depth === undefined ? line : ''
  })
}

function isUnderTry(lines: readonly string[], at: number): boolean {
  const own = indentOf(lines[at])
  const outer = lines.findLast((line, before) => before < at && line && indentOf(line) < own)
  return [lines[at], outer].some((line) => /^\s*try\s*:/.test(line ?? ''))
}

export function scanPython(data: Uint8Array): Scan {
  const strings: Scan['strings'] = []
  let line = 1
  const code = new TextDecoder()
    .decode(data)
    .replace(/\r\n?/g, '\n')
    .replace(prose, (text) => {
      const breaks = text.replace(/[^\n]+/g, '')
      if (/^["'][^"'\n]/.test(text) && text.length <= longestName)
        strings.push({ text: text.slice(1, -1), line })
      line += breaks.length
      return /^["']/.test(text) ? `""${breaks}` : breaks
    })
  const lines = withoutDeadBlocks(code.split('\n').map((text) => text.trimEnd()))
  const imports: Import[] = []
  line = 1
  for (const [text, plain, from, names] of lines.join('\n').matchAll(statement)) {
    for (const module of from ? [from] : namesIn(plain ?? ''))
      imports.push({ module, names: namesIn(names ?? ''), line, isOptional: isUnderTry(lines, line - 1) })
    line += text.split('\n').length - 1
  }
  return { lines, imports, strings: strings.filter((string) => lines[string.line - 1]) }
}
