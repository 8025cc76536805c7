export interface JsonOption {
  json?: boolean
}

/** Prints the one JSON value, or else the sections of text with a blank line between them. */
export function print({ json }: JsonOption, value: unknown, sections: () => string | string[]): void {
  console.log(json ? JSON.stringify(value) : [sections()].flat().filter(Boolean).join('\n\n'))
}

/** Users' text on one line, with no control character left for a terminal to obey. */
export function printable(text: string): string {
  return text.replace(/\p{Cc}+/gu, ' ')
}

/** Aligned columns. A heading that starts with `>` sets its column flush right. */
export function table(headings: string[], rows: string[][]): string {
  const titles = headings.map((heading) => heading.replace(/^>/, ''))
  const lines = [...(titles.some(Boolean) ? [titles] : []), ...rows].map((line) => line.map(printable))
  const widths = titles.map((_, column) =>
    lines.reduce((most, line) => Math.max(most, line[column].length), 0),
  )
  const padded = (cell: string, column: number): string =>
    headings[column].startsWith('>') ? cell.padStart(widths[column]) : cell.padEnd(widths[column])
  return lines.map((line) => line.map(padded).join('  ').trimEnd()).join('\n')
}

/** Labels beside their values. */
export function facts(rows: string[][]): string {
  return table(['', ''], rows)
}
