/**
 * Axes, with limits and ticks chosen here. ECharts' own log axis loses its ticks at very small values and
 * breaks on zeros, so it is only ever given places from 0 to 1, on a linear axis.
 */
import { formatNumber } from '#shared/format'

export interface Scale {
  title: string
  log: boolean
  min: number
  max: number
  ticks: { value: number; label: string }[]
  grid: boolean
  /** For a y axis: `min` is at the top. */
  downward?: boolean
  /** For a y axis: the pixels that its labels need, if they are names. */
  gutter?: number
}

type Format = (value: number) => string
type Values = readonly (number | null | undefined)[]

const MOST_DECADE_TICKS = 7

const tidy = (value: number): number => Number(value.toPrecision(12))
export const exponentTick: Format = (value) =>
  value >= 1 && value < 1000 ? String(value) : value.toExponential().replace('e+', 'e')
export const percentTick: Format = (value) => `${formatNumber(tidy(value * 100))}%`

export function range(count: number, first = 0): number[] {
  return Array.from({ length: count }, (_, index) => first + index)
}

function extent(values: Values, isUsable: (value: number) => boolean): [number, number] | null {
  const usable = values.filter((value): value is number => Number.isFinite(value) && isUsable(value!))
  return usable.length
    ? [usable.reduce((a, b) => Math.min(a, b)), usable.reduce((a, b) => Math.max(a, b))]
    : null
}

/** The least of 1, 2, 5, 10, … that cuts `span` into at most `parts`. */
function roundStep(span: number, parts: number): number {
  const decade = 10 ** Math.floor(Math.log10(span / parts))
  return decade * ([1, 2, 5].find((factor) => factor * decade * parts >= span) ?? 10)
}

/** Round values that enclose the range. */
function evenTicks(low: number, high: number, step = roundStep(high - low, 5)): number[] {
  const first = Math.floor(tidy(low / step))
  return range(Math.ceil(tidy(high / step)) - first + 1, first).map((multiple) => tidy(multiple * step))
}

function logTicks(low: number, high: number): number[] {
  const [from, to] = [Math.log10(low), Math.log10(high)]
  if (to - from < 0.4) return evenTicks(low, high)
  if (to - from > 2.2) {
    const step = Math.ceil((to - from + 1) / MOST_DECADE_TICKS)
    return evenTicks(from, to, step).map((exponent) => Number(`1e${exponent}`))
  }
  const all = range(5, Math.floor(from)).flatMap((power) =>
    [1, 2, 5].map((lead) => Number(`${lead}e${power}`)),
  )
  return all.slice(
    all.findLastIndex((tick) => tick <= low),
    all.findIndex((tick) => tick >= high) + 1,
  )
}

function scaleWith(title: string, log: boolean, values: number[], format: Format): Scale {
  const ticks = values.map((value) => ({ value, label: format(value) }))
  return { title, log, min: values[0], max: values.at(-1)!, ticks, grid: true }
}

/** Spans the positive ones of `values`. */
export function logScale(title: string, values: Values, format = exponentTick): Scale {
  const [low, high] = extent(values, (value) => value > 1e-290 && value < 1e290) ?? [1e-9, 1e-6]
  const margin = high / low < 1 + 1e-6 ? 1.5 : (high / low) ** 0.02
  const [from, to] = [low / margin, high * margin]
  const scale = scaleWith(title, true, logTicks(from, to), format)
  // The enclosing ticks could leave much of the plot empty.
  const slack = (to / from) ** 0.04
  const [min, max] = [Math.max(scale.min, from / slack), Math.min(scale.max, to * slack)]
  const ticks = scale.ticks.filter(({ value }) => value >= min && value <= max)
  return ticks.length >= 3 ? { ...scale, min, max, ticks } : scale
}

export function linearScale(title: string, values: Values, format: Format = formatNumber): Scale {
  const [low, high] = extent(values, () => true) ?? [0, 1]
  const margin = high - low > Math.abs(high) * 1e-9 ? 0 : Math.abs(high) / 10 || 1
  return scaleWith(title, false, evenTicks(low - margin, high + margin), format)
}

/** Exactly this range, with the round ticks that fall inside it. */
export function fixedScale(title: string, min: number, max: number, format: Format = formatNumber): Scale {
  const inside = evenTicks(min, max, roundStep(max - min, 7)).filter((tick) => tick >= min && tick <= max)
  return { ...scaleWith(title, false, inside, format), min, max }
}

/** Places 1 to `count`, each a unit wide: layers or neurons. */
export function countScale(title: string, count: number): Scale {
  const step = 2 ** Math.max(0, Math.ceil(Math.log2(count / 8)))
  const multiples = range(Math.floor(count / step), 1).map((multiple) => multiple * step)
  const inner = multiples.filter((value) => value > 1 && count - value > step / 2)
  const scale = scaleWith(title, false, [...new Set([1, ...inner, count])], String)
  return { ...scale, min: 0.5, max: count + 0.5, grid: false }
}

/** Name number i stands at i, from the top or the left. */
export function nameScale(names: readonly string[], title = '', length?: number): Scale {
  const ticks = names.map((label, value) => ({ value, label: shorten(label, length) }))
  const gutter = 20 + 6.4 * Math.max(0, ...ticks.map(({ label }) => label.length))
  const max = Math.max(1, names.length) - 0.5
  return { title, log: false, min: -0.5, max, ticks, grid: false, downward: true, gutter }
}

/** A user's text as one short line, with no number cut. Control characters would make an SVG file invalid. */
export function shorten(text: string, length = 24): string {
  const line = text.replace(/[\p{Cc}\s]+/gu, ' ').trim()
  if ([...line].length <= length) return line
  const tail = /-?\d[\d.]{0,20}e-?\d{1,3}$/.exec(line)?.[0] ?? ''
  const head = [...line].slice(0, Math.max(0, length - 1 - tail.length)).join('')
  const isInNumber = /^\d(?:[\d.]|e-?\d)|^\.\d|^(?:e-?|-)\d/.test(line.slice(head.length - 1))
  return `${isInNumber ? head.replace(/\d[\d.]*(?:e-?\d*)?$/, '') : head}…${tail}`
}

export function canShow(scale: Scale, value: number): boolean {
  return Number.isFinite(value) && (!scale.log || value > 0)
}

/** Where a value lies, from 0 at `min` to 1 at `max`. On a log axis, zero and below lie at -Infinity. */
export function fractionAlong({ log, min, max }: Scale, value: number): number {
  if (!log) return (value - min) / (max - min)
  return value <= 0 ? -Infinity : (Math.log(value) - Math.log(min)) / (Math.log(max) - Math.log(min))
}

export function valueAlong({ log, min, max }: Scale, fraction: number): number {
  return log ? min ** (1 - fraction) * max ** fraction : min + (max - min) * fraction
}
