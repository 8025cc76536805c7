/** The parameters that a fit may turn. */
import type { FitRequest } from '#shared/api/experiments'
import { pathOf } from '#shared/api/method'
import type { Catalogue } from '#shared/blocks/define'
import { UserError } from '#shared/errors'
import type { Pipeline } from '#shared/pipeline/file'
import { findParameter, withParameter } from '#shared/pipeline/overrides'

export interface Knob {
  path: string
  start: number
  /** A whole number has no slope to follow, so it is searched. */
  isWhole: boolean
  /** The value that lies `distance` from another, within bounds. A distance of 1 is about the useful range. */
  moved(value: number, distance: number): number
  /** The inverse of `moved`. */
  distance(from: number, to: number): number
}

export function knobsOf({ pipeline, parameters }: FitRequest, catalogue: Catalogue): Knob[] {
  const paths = parameters.map(pathOf)
  return parameters.map(({ min, max }, index) => {
    const path = paths[index]
    if (paths.indexOf(path) < index) throw new UserError(`${path} is named twice.`)
    const { declaration, value } = findParameter(pipeline, path, catalogue)
    const { kind, minimum = -Infinity, maximum = Infinity, range, scale, multipleOf = 1 } = declaration
    if (typeof value !== 'number' || (kind !== 'number' && kind !== 'integer'))
      throw new UserError(`${path} is not a number, so it cannot be fitted. Sweep it instead.`)
    const [lowest, highest] = [Math.max(minimum, min ?? minimum), Math.min(maximum, max ?? maximum)]
    if (lowest >= highest)
      throw new UserError(`The bounds of ${path} leave no room: ${lowest} to ${highest}.`)
    const isWhole = kind === 'integer'
    const bounded = (wanted: number): number =>
      isWhole
        ? multipleOf *
          clamp(
            Math.round(wanted / multipleOf),
            Math.ceil(lowest / multipleOf),
            Math.floor(highest / multipleOf),
          )
        : clamp(Number(wanted.toPrecision(7)), lowest, highest)
    const start = clamp(value, lowest, highest)
    if ((scale === 'log' || isWhole) && start > 0 && lowest >= 0)
      return {
        ...{ path, start, isWhole },
        moved: (from, distance) => bounded(Math.max(from, Number.MIN_VALUE) * 10 ** distance),
        distance: (from, to) => Math.log10(to / from),
      }
    const span = Math.min(highest - lowest, range ? range[1] - range[0] : Math.max(1, Math.abs(start)))
    return {
      ...{ path, start, isWhole },
      moved: (from, distance) => bounded(from + distance * span),
      distance: (from, to) => (to - from) / span,
    }
  })
}

function clamp(value: number, lowest: number, highest: number): number {
  return Math.min(highest, Math.max(lowest, value))
}

export function withValues(pipeline: Pipeline, knobs: readonly Knob[], values: readonly number[]): Pipeline {
  return knobs.reduce((edited, { path }, index) => withParameter(edited, path, values[index]), pipeline)
}
