/** How every number is shown and read, in the window and on the command line. */

type Maybe = number | null | undefined

export const missing = '–'

function isShown(value: Maybe): value is number {
  return typeof value === 'number' && Number.isFinite(value)
}

/** `3.14e-7`: an MSE, a score or a count of FLOPs. Only zero prints as 0. */
export function formatScientific(value: Maybe, digits = 3): string {
  if (!isShown(value)) return missing
  return value === 0 ? '0' : value.toExponential(digits - 1).replace('e+', 'e')
}

/** `51,709,240,799` */
export function formatInteger(value: Maybe): string {
  return isShown(value)
    ? Math.round(value)
        .toString()
        .replace(/\B(?=(\d{3})+$)/g, ',')
    : missing
}

/** A parameter's value, as short as `digits` allows: `5500`, `0.99187`, `4e-5`. */
export function formatNumber(value: Maybe, digits = 6): string {
  if (!isShown(value)) return missing
  if (Number.isInteger(value) && Math.abs(value) < 1e9) return String(value)
  const rounded = Number(value.toPrecision(digits))
  const size = Math.abs(rounded)
  return size < 1e-3 || size >= 1e9 ? rounded.toExponential().replace('e+', 'e') : String(rounded)
}

/** C/B as `23.4%`. It never rounds across zero or 100%, where the rules change. */
export function formatPercent(fraction: Maybe): string {
  if (!isShown(fraction)) return missing
  if (fraction === 0) return '0%'
  if (fraction > 0 && fraction < 0.001) return '<0.1%'
  if (fraction >= 10) return `${formatInteger(fraction * 100)}%`
  const text = (fraction * 100).toFixed(1)
  if (text !== '100.0') return `${text}%`
  return fraction > 1 ? '>100%' : fraction < 1 ? '99.9%' : '100%'
}

/** A factor without its sign: `1.9`, `26`, `1.004`. Near 1 it takes the digits that tell it from 1. */
export function formatFactor(factor: Maybe): string {
  if (!isShown(factor)) return missing
  if (factor >= 1e5 || factor < 1e-3) return formatScientific(factor, 2)
  if (factor >= 10) return formatInteger(factor)
  const gap = Math.abs(factor - 1)
  if (gap === 0) return '1'
  if (gap >= 0.2) return factor.toPrecision(2)
  return factor.toFixed(Math.min(6, Math.max(2, Math.ceil(-Math.log10(gap)))))
}

/** One score over another, as `2.3× lower` or `1.4× higher`. */
export function formatRatio(ratio: Maybe): string {
  if (!isShown(ratio) || ratio <= 0) return missing
  if (ratio === 1) return 'equal'
  return ratio < 1 ? `${formatFactor(1 / ratio)}× lower` : `${formatFactor(ratio)}× higher`
}

/** `3.10e-7 to 3.71e-7`. Ends that would print alike take the digits that part them, up to six, unless they have a unit. */
export function formatInterval(
  interval: readonly [number, number] | null | undefined,
  format: (value: number) => string = formatScientific,
): string {
  if (!interval) return missing
  const plain = interval.map((end) => format(end))
  if (Number.isNaN(Number(plain[0]))) return plain.join(' to ')
  const finer = plain[0].includes('e') ? formatScientific : formatNumber
  const tries = [plain, ...[4, 5, 6].map((digits) => interval.map((end) => finer(end, digits)))]
  return (tries.find(([lower, upper]) => lower !== upper) ?? plain).join(' to ')
}

/** `40 ms`, `3.2 s`, `4 min`, `1.5 h` */
export function formatSeconds(seconds: Maybe): string {
  if (!isShown(seconds)) return missing
  if (seconds < 0.9995) return `${Math.ceil(seconds * 1000)} ms`
  if (seconds < 100) return `${seconds.toFixed(seconds < 9.95 ? 1 : 0)} s`
  if (seconds < 6000) return `${Math.round(seconds / 60)} min`
  return seconds < 172_800 ? `${(seconds / 3600).toFixed(1)} h` : `${formatInteger(seconds / 86_400)} days`
}

/** `512 B`, `67.1 MB` */
export function formatBytes(bytes: Maybe): string {
  if (!isShown(bytes)) return missing
  const units = ['B', 'kB', 'MB', 'GB', 'TB']
  const rounded = Number(bytes.toPrecision(3))
  const step = Math.min(units.length - 1, Math.floor(Math.log10(Math.max(1, rounded)) / 3))
  return `${Number((rounded / 1000 ** step).toPrecision(3))} ${units[step]}`
}

/** `1 MLP`, `3 MLPs` */
export function formatCount(count: number, noun: string): string {
  return `${formatInteger(count)} ${noun}${count === 1 ? '' : 's'}`
}

const decimal = String.raw`[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?`
const numberPattern = new RegExp(String.raw`^(${decimal})(?:(?:\^|\*\*)(${decimal}))?(%)?$`, 'i')
const groupedPattern = /^[+-]?[1-9]\d{0,2}([,_ \u00a0\u202f])\d{3}(?:\1\d{3})*(?:\.\d*)?$/

/**
 * Reads `1e6`, `2^20`, `2**41`, `2,560,000`, `1_000` and `10%`. Null for anything else,
 * which includes a decimal comma such as `0,992`.
 */
export function parseNumber(text: string): number | null {
  const trimmed = text.trim().replaceAll('\u2212', '-')
  const separator = groupedPattern.exec(trimmed)?.[1]
  const match = numberPattern.exec(separator ? trimmed.replaceAll(separator, '') : trimmed)
  if (!match) return null
  const [, base, exponent, percent] = match
  // As in arithmetic, -2^2 is -4.
  const power = exponent ? Math.sign(Number(base)) * Math.abs(Number(base)) ** Number(exponent) : Number(base)
  const value = percent ? Number((power / 100).toPrecision(15)) : power
  return Number.isFinite(value) ? value : null
}
