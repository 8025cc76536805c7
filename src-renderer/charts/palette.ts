/** The colours of data. Figures name an ink, and the theme decides its colour. */
import type { Dash, Glyph, Style } from './figure'

export type Theme = 'light' | 'dark'

/** The first five follow Okabe and Ito. All reach 3:1 against each theme's surface. */
const SERIES = [
  'blue',
  'vermilion',
  'green',
  'purple',
  'ochre',
  'indigo',
  'teal',
  'crimson',
  'olive',
  'brown',
] as const

/** A number is a place on the diverging ramp, from -1 to 1. */
export type Ink = (typeof SERIES)[number] | 'text' | 'muted' | 'rule' | 'grid' | 'surface' | number

const COLOURS: Record<Theme, Record<Exclude<Ink, number>, string>> = {
  light: {
    ...{ blue: '#0072b2', vermilion: '#d55e00', green: '#009468', purple: '#c05c95' },
    ...{
      ochre: '#a87c00',
      indigo: '#6552c9',
      teal: '#2c8c9c',
      crimson: '#b5173f',
      olive: '#6d8a12',
      brown: '#7d4e2d',
    },
    ...{ text: '#1b1f24', muted: '#5b6470', rule: '#aab1bb', grid: '#e9ecf0', surface: '#ffffff' },
  },
  dark: {
    ...{ blue: '#4aa8e8', vermilion: '#f0803c', green: '#2cc295', purple: '#dd8fba' },
    ...{
      ochre: '#e0b63e',
      indigo: '#a195f5',
      teal: '#6fd0dc',
      crimson: '#f55c7a',
      olive: '#a9cf4a',
      brown: '#c9a183',
    },
    ...{ text: '#e6e9ee', muted: '#a3acb9', rule: '#59626f', grid: '#262b33', surface: '#16191e' },
  },
}

/** Negative, zero and positive. The light one is Paul Tol's. */
const DIVERGING: Record<Theme, number[][]> = {
  light: [
    [33, 102, 172],
    [247, 247, 247],
    [178, 24, 43],
  ],
  dark: [
    [90, 175, 255],
    [32, 36, 43],
    [255, 112, 100],
  ],
}

export function colourOf(ink: Ink, theme: Theme): string {
  if (typeof ink === 'string') return COLOURS[theme][ink]
  const [negative, zero, positive] = DIVERGING[theme]
  const end = ink < 0 ? negative : positive
  return `rgb(${zero.map((from, channel) => Math.round(from + (end[channel] - from) * Math.abs(ink))).join()})`
}

const GLYPHS: Glyph[] = ['circle', 'square', 'diamond', 'triangle', 'star']
const DASHES: Dash[] = ['solid', 'dashed', 'dotted']

/** Two of the first 50 differ in colour or glyph, and two of the first 30 in colour or dash. */
export function seriesStyle(index: number): Style {
  const lap = Math.floor(index / SERIES.length)
  return {
    ink: SERIES[index % SERIES.length],
    glyph: GLYPHS[(index + lap) % GLYPHS.length],
    dash: DASHES[lap % DASHES.length],
  }
}

/** It follows from the id alone, so a run looks the same in every chart and after every restart. */
export function runStyle(runId: number): Style {
  return { ...seriesStyle(runId - 1), runId }
}

/** Each in a box from -5 to 5. */
export const GLYPH_PATHS: Record<Glyph, string> = {
  circle: 'M-4.5 0A4.5 4.5 0 1 0 4.5 0A4.5 4.5 0 1 0 -4.5 0Z',
  square: 'M-4 -4H4V4H-4Z',
  diamond: 'M0 -5L5 0L0 5L-5 0Z',
  triangle: 'M0 -5L5 4H-5Z',
  star: 'M0 -5L1.6 -1.9L5 -1.3L2.6 1.2L3.1 4.7L0 3.1L-3.1 4.7L-2.6 1.2L-5 -1.3L-1.6 -1.9Z',
  cross:
    'M-3.2 -4.8L0 -1.6L3.2 -4.8L4.8 -3.2L1.6 0L4.8 3.2L3.2 4.8L0 1.6L-3.2 4.8L-4.8 3.2L-1.6 0L-4.8 -3.2Z',
  below: 'M0 5L5 -4H-5Z',
}

export const DASH_PATTERNS: Record<Dash, number[]> = { solid: [], dashed: [6, 4], dotted: [1.5, 3] }
