/** Layers as users write them, counting from 1: "2-4, 8, last". */
import { UserError } from './errors'

/** No text names them all. */
export function layersIn(text: string, depth: number): (layer: number) => boolean {
  const parts = text.split(/[,;]/).filter((part) => part.trim())
  const ranges = parts.map((part) => {
    const [, start, stop = start] = /^\s*(\d+|last)\s*(?:(?:-|–|\.\.|to)\s*(\d+|last)\s*)?$/i.exec(part) ?? []
    if (!start) throw new UserError(`Write layers as in "2-4, 8, last", not "${text}".`)
    const [from, to] = [start, stop].map((end) => (/last/i.test(end) ? depth : Number(end)))
    if (1 <= from && from <= to && to <= depth) return { from, to }
    throw new UserError(`layers cannot be "${part.trim()}": they run from 1 to ${depth}.`)
  })
  return (layer) => ranges.length === 0 || ranges.some(({ from, to }) => from <= layer && layer <= to)
}

/** `layers` ascend. */
export function layerList(layers: readonly number[]): string {
  const starts = layers.filter((layer) => !layers.includes(layer - 1))
  const stops = layers.filter((layer) => !layers.includes(layer + 1))
  return starts.map((start, at) => (start === stops[at] ? start : `${start}-${stops[at]}`)).join(', ')
}
