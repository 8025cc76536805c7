/** Places labels beside their points so that none overlaps another or leaves the plot. */
import { clamp } from '@vueuse/core'
import type { Label, Point } from './figure'
import type { Box } from './layout'

const [CHARACTER_WIDTH, LINE_HEIGHT, GAP] = [6, 13, 8]

/** A label may lie this many pixels nearer to another label's point than to its own. */
const LEEWAY = 3

const DIRECTIONS: Record<Label['side'], Point> = {
  right: [1, 0],
  left: [-1, 0],
  top: [0, -1],
  bottom: [0, 1],
  'top-right': [1, -0.7],
  'top-left': [-1, -0.7],
  'bottom-right': [1, 0.7],
  'bottom-left': [-1, 0.7],
}

/** Each takes its own side if that is free, else another, else it is left out. `at` is in pixels. */
export function placeLabels<Wanted extends Label>(
  labels: Wanted[],
  box: Box,
): (Wanted & { centre: Point })[] {
  const placed: (Wanted & { centre: Point })[] = []
  const halfWidth = ({ text }: Label): number => (text.length * CHARACTER_WIDTH) / 2
  for (const label of labels) {
    const half = halfWidth(label)
    const centreToward = ([across, down]: Point): Point => [
      label.at[0] + across * (half + GAP),
      label.at[1] + down * (LINE_HEIGHT / 2 + GAP),
    ]
    const isInside = ([x, y]: Point): boolean =>
      x === clamp(x, box.left + half, box.left + box.width + GAP - half) &&
      y === clamp(y, box.top - GAP / 2, box.top + box.height - LINE_HEIGHT / 3)
    const gapTo = ([x, y]: Point, point: Point): number =>
      Math.hypot(
        Math.max(0, Math.abs(x - point[0]) - half),
        Math.max(0, Math.abs(y - point[1]) - LINE_HEIGHT / 2),
      )
    const overlaps = ([x, y]: Point, other: (typeof placed)[number]): boolean =>
      Math.abs(x - other.centre[0]) < half + halfWidth(other) + 3 &&
      Math.abs(y - other.centre[1]) < LINE_HEIGHT
    const isFree = (centre: Point): boolean =>
      !placed.some((other) => overlaps(centre, other)) &&
      !labels.some((other) => gapTo(centre, other.at) < gapTo(centre, label.at) - LEEWAY)
    const centre = [DIRECTIONS[label.side], ...Object.values(DIRECTIONS)]
      .map(centreToward)
      .find((candidate) => isInside(candidate) && isFree(candidate))
    if (centre) placed.push({ ...label, centre })
  }
  return placed
}
