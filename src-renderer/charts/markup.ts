/** HTML and SVG built from a template, in which every value is text unless it is markup already. */
import { format } from 'echarts/core'

export class Markup {
  constructor(readonly source: string) {}
}

type Part = string | number | Markup | false | null | readonly Part[]

function sourceOf(part: Part): string {
  if (part instanceof Markup) return part.source
  if (part === false || part === null) return ''
  return typeof part === 'object' ? part.map(sourceOf).join('') : format.encodeHTML(String(part))
}

export function markup(strings: TemplateStringsArray, ...parts: Part[]): Markup {
  return new Markup(String.raw({ raw: strings }, ...parts.map(sourceOf)))
}
