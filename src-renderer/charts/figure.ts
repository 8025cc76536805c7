/**
 * A figure is plain data in the units of its axes. The window draws it, the exports save it and the report
 * embeds it, so all three show the same thing. Layers count from 1 in every figure.
 */
import type { Ink } from './palette'
import type { Scale } from './scales'

export type Point = readonly [x: number, y: number]
export type Dash = 'solid' | 'dashed' | 'dotted'
export type Glyph = 'circle' | 'square' | 'diamond' | 'triangle' | 'star' | 'cross' | 'below'

export interface Style {
  ink: Ink
  dash?: Dash
  glyph?: Glyph
  hollow?: boolean
  /** A line's width or a dot's diameter, in pixels. */
  size?: number
  opacity?: number
  /** Its entry in the legend. */
  legend?: string
  /** It lights up while this run is hovered anywhere. */
  runId?: number
}

export interface Label {
  at: Point
  text: string
  side: 'left' | 'right' | 'top' | 'bottom' | 'top-left' | 'top-right' | 'bottom-left' | 'bottom-right'
}

export type Mark = Style &
  /** It breaks at any point that its axes cannot show. With a `glyph`, each point is marked. */
  (
    | { kind: 'line'; points: Point[] }
    | { kind: 'dots'; points: Point[] }
    /** These three are cut off at the ends of the axes. */
    | { kind: 'area'; outline: Point[] }
    | { kind: 'segments'; segments: [Point, Point][] }
    | { kind: 'boxes'; corners: [Point, Point][] }
    /** Of two labels that would overlap, the later one is left out. */
    | { kind: 'labels'; labels: Label[] }
  )

export interface Tip {
  title: string
  rows: { label: string; value: string; ink?: Ink }[]
  note?: string
}

/** A point that answers to the pointer. */
export interface Target {
  at: Point
  tip: Tip
  runId?: number
}

export type Cell = string | number | boolean | null
export interface Table {
  columns: string[]
  rows: Cell[][]
}

export interface Figure {
  title: string
  /** What it shows, in a sentence or two. */
  caption: string
  x: Scale
  y: Scale
  /** Drawn in order. */
  marks: Mark[]
  targets?: Target[]
  /** The tooltip where no target is near. */
  tipAt?: (point: Point) => Tip | null
  /** The axis that counts layers, and so carries the shared cursor. */
  layers?: { axis: 'x' | 'y'; depth: number }
  /** The key to a range of colours. */
  ramp?: { from: string; to: string; inks: Ink[] }
  /** Its data at full precision. */
  table: () => Table
}

/** What a screen shows around a chart, and a saved one must carry: `{ Run: '#3 champion', MLP: 'MLP 1' }`. */
export type Source = Record<string, string | undefined>

export function legendOf(figure: Figure): (Mark & { legend: string })[] {
  const named = figure.marks.filter((mark): mark is Mark & { legend: string } => mark.legend !== undefined)
  return [...new Map(named.map((mark) => [`${mark.runId} ${mark.legend}`, mark])).values()]
}
