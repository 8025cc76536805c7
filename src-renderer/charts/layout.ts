/** Where a figure's points fall on a page of a given size, and what lies under the pointer. */
import { clamp } from '@vueuse/core'
import type { Figure, Point, Target } from './figure'
import { fractionAlong, valueAlong } from './scales'

export interface Size {
  width: number
  height: number
}

export interface Box extends Size {
  left: number
  top: number
}

const REACH_PIXELS = 18

/** The plot's rectangle within `page`. Gutters are fixed, so figures in one column line up. */
export function plotBox({ x, y }: Figure, page: Size & Partial<Box>): Box {
  const longestTick = Math.max(4, ...y.ticks.map(({ label }) => label.length))
  const left = y.gutter ?? 34 + 6 * longestTick
  const [top, right, bottom] = [10, 18, x.title ? 40 : 24]
  return {
    left: (page.left ?? 0) + left,
    top: (page.top ?? 0) + top,
    width: Math.max(1, page.width - left - right),
    height: Math.max(1, page.height - top - bottom),
  }
}

/** A point past the end of an axis lands on that end. */
export function toPixel({ x, y }: Figure, box: Box, point: Point): Point {
  const across = clamp(fractionAlong(x, point[0]), 0, 1)
  const up = clamp(fractionAlong(y, point[1]), 0, 1)
  return [box.left + across * box.width, box.top + (y.downward ? up : 1 - up) * box.height]
}

/** Null outside the plot. */
export function fromPixel({ x, y }: Figure, box: Box, pixel: Point): Point | null {
  const across = (pixel[0] - box.left) / box.width
  const down = (pixel[1] - box.top) / box.height
  if (across < 0 || across > 1 || down < 0 || down > 1) return null
  return [valueAlong(x, across), valueAlong(y, y.downward ? down : 1 - down)]
}

/** The nearest target within reach. Of equally near ones, the first. */
export function targetNear(figure: Figure, box: Box, pixel: Point): Target | null {
  let nearest: Target | null = null
  let reach = REACH_PIXELS
  for (const target of figure.targets ?? []) {
    const [x, y] = toPixel(figure, box, target.at)
    const distance = Math.hypot(x - pixel[0], y - pixel[1])
    if (distance < reach) [nearest, reach] = [target, distance]
  }
  return nearest
}

/** The place, from 1 to `count`, nearest to a value on a `countScale`. */
export function nearestPlace(value: number, count: number): number {
  return clamp(Math.round(value), 1, count)
}
