/** The sample of a mark that stands beside its name, in a box from (-10, -6) to (10, 6). */
import type { Mark, Style } from './figure'
import { colourOf, DASH_PATTERNS, GLYPH_PATHS, type Theme } from './palette'

/** The attributes of each SVG path. */
export function swatchPaths(
  mark: Style & Pick<Mark, 'kind'>,
  theme: Theme,
): Record<string, string | number>[] {
  const colour = colourOf(mark.ink, theme)
  const opacity = mark.opacity ?? 1
  const glyph = {
    d: GLYPH_PATHS[mark.glyph ?? 'circle'],
    fill: mark.hollow ? colourOf('surface', theme) : colour,
    stroke: mark.hollow ? colour : 'none',
    opacity,
  }
  if (mark.kind === 'area' || mark.kind === 'boxes') return [{ d: 'M-8 -5H8V5H-8Z', fill: colour, opacity }]
  if (mark.kind === 'dots') return [glyph]
  const dashes = DASH_PATTERNS[mark.dash ?? 'solid'].join(' ') || 'none'
  const line = { d: 'M-10 0H10', stroke: colour, 'stroke-width': 1.8, 'stroke-dasharray': dashes, opacity }
  return mark.kind === 'line' && mark.glyph ? [line, { ...glyph, transform: 'scale(0.75)' }] : [line]
}
