/** All that a training steps, as one row of numbers. */
import type { Data } from '../../backends/backend'
import type { Course } from './course'
import { copyOf, type Trained, type Values } from './parameters'

export interface Entry {
  /** Such as `gains.skew` or `terms.pairs[3]`. */
  name: string
  path: string
  at: number
  minimum: number
  maximum: number
  /** The size of a number's useful range. An array's entries have none. */
  span: number
}

export function spanOf({ declaration: { range, scale } }: Trained, value: number): number {
  const size = Math.abs(value)
  return scale === 'log' && size > 0 ? 2 * size : Math.max(size, range ? range[1] - range[0] : 1)
}

export const entriesOf = ({ trained, tutor }: Pick<Course, 'trained' | 'tutor'>): Entry[] =>
  trained
    .filter(({ path }) => tutor.lesson.stepped.includes(path))
    .flatMap((parameter) => {
      const { path, shape, start, declaration } = parameter
      const { minimum = -Infinity, maximum = Infinity } = declaration
      const isNumber = shape.length === 0
      return Array.from(start, (value, at) => ({
        ...{ path, at, minimum, maximum, name: isNumber ? path : `${path}[${at}]` },
        span: isNumber ? spanOf(parameter, value) : Infinity,
      }))
    })

export const flattened = (entries: readonly Entry[], values: Record<string, Data>): Float64Array =>
  Float64Array.from(entries, ({ path, at }) => Number(values[path][at]))

/** Each within its bounds. What the entries leave out is as in `others`. */
export function unflattened(entries: readonly Entry[], row: Float64Array, others: Values): Values {
  const values = copyOf(others)
  entries.forEach(({ path, at, minimum, maximum }, place) => {
    values[path][at] = Math.min(maximum, Math.max(minimum, row[place]))
  })
  return values
}
