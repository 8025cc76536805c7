/** The line that a wire takes: one curve where the way is clear, or else around the cards in the way. */
import { clamp } from '@vueuse/core'
import type { Card, Point } from './graph'

/** The four points of a Bézier curve. */
type Curve = [Point, Point, Point, Point]
type Box = Pick<Card, 'position' | 'width' | 'height'>

/** How far a detour runs straight out of a port, how clear of a card it keeps, and how round its corners are. */
const DETOUR = { stub: 12, clearance: 10, radius: 7 }
const SAMPLES = 40

const toward = (from: Point, to: Point, share: number): Point => ({
  x: from.x + share * (to.x - from.x),
  y: from.y + share * (to.y - from.y),
})

function direct(from: Point, to: Point): Curve {
  const reach = clamp(Math.abs(to.x - from.x) / 2, 24, 160)
  return [from, { x: from.x + reach, y: from.y }, { x: to.x - reach, y: to.y }, to]
}

export function pointsAlong(route: readonly Curve[]): Point[] {
  return route.flatMap(([a, b, c, d]) =>
    Array.from({ length: SAMPLES + 1 }, (_, sample) => {
      const t = sample / SAMPLES
      const along = (axis: keyof Point): number =>
        (1 - t) ** 3 * a[axis] + 3 * (1 - t) * t * ((1 - t) * b[axis] + t * c[axis]) + t ** 3 * d[axis]
      return { x: along('x'), y: along('y') }
    }),
  )
}

/** Strictly, so that a port on a card's edge is not under the card. */
export function isUnder({ position, width, height }: Box, { x, y }: Point): boolean {
  return x > position.x + 1 && x < position.x + width - 1 && y > position.y && y < position.y + height
}

function rounded(corners: Point[]): Curve[] {
  const beside = (corner: Point, next: Point): Point =>
    toward(corner, next, Math.min(0.5, DETOUR.radius / Math.hypot(next.x - corner.x, next.y - corner.y)))
  let at = corners[0]
  const curves = corners.slice(1, -1).flatMap((corner, index): Curve[] => {
    const [start, entry, exit] = [at, beside(corner, corners[index]), beside(corner, corners[index + 2])]
    at = exit
    return [
      [start, start, entry, entry],
      [entry, toward(entry, corner, 0.55), toward(exit, corner, 0.55), exit],
    ]
  })
  return [...curves, [at, at, corners.at(-1)!, corners.at(-1)!]]
}

export function routeOf(from: Point, to: Point, cards: readonly Box[] = []): Curve[] {
  const [out, back] = [from.x + DETOUR.stub, to.x - DETOUR.stub]
  const between = cards.filter(
    ({ position: { x }, width }) => x < Math.max(out, back) && x + width > Math.min(out, back),
  )
  const curve = direct(from, to)
  const points = between.length > 0 ? pointsAlong([curve]) : []
  if (!between.some((card) => points.some((point) => isUnder(card, point)))) return [curve]

  // The level stretch takes the clear height that adds the least length.
  const edges = between.map(({ position: { y }, height }) => [
    y - DETOUR.clearance,
    y + height + DETOUR.clearance,
  ])
  const length = (y: number): number => Math.abs(y - from.y) + Math.abs(y - to.y)
  const lane = [from.y, to.y, ...edges.flat()]
    .sort((a, b) => length(a) - length(b))
    .find((y) => edges.every(([top, bottom]) => y <= top || y >= bottom))!
  const turns = [from.y, lane].map((y) => ({ x: out, y })).concat([lane, to.y].map((y) => ({ x: back, y })))
  return rounded([from, ...turns, to])
}

export function pathOf(route: readonly Curve[]): string {
  const text = ({ x, y }: Point): string => `${x} ${y}`
  return `M${text(route[0][0])}${route.map(([, ...rest]) => `C${rest.map(text).join(' ')}`).join('')}`
}
