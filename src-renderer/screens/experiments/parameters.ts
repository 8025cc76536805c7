/** The parameters that an experiment can turn, and how its result goes back into a pipeline. */
import { clamp } from '@vueuse/core'
import type { ParameterRef } from '#shared/api/method'
import type { SweepValue } from '#shared/api/studies'
import type { ParameterDeclaration } from '#shared/blocks/declaration'
import { formatNumber } from '#shared/format'
import { withChange, type Change } from '#shared/pipeline/changes'
import type { Pipeline } from '#shared/pipeline/file'
import { withFitRecords } from '#shared/pipeline/fit-records'
import { Wiring, type Declarations } from '#shared/pipeline/wiring'
import { substanceOf } from '#shared/pipeline/variant'
import { distinctTitles } from '../../editing/titles'

export interface Tunable extends ParameterRef {
  /** `block.parameter` */
  path: string
  title: string
  declaration: ParameterDeclaration
  value: SweepValue
}

/** Those of the blocks that the output depends on. */
export function tunablesOf(pipeline: Pipeline, declarations: Declarations): Tunable[] {
  const titles = distinctTitles(pipeline, declarations)
  return new Wiring(pipeline.blocks, declarations)
    .upstream(pipeline.output)
    .flatMap(({ id, type, parameters }) =>
      (declarations(type)?.parameters ?? [])
        .filter(({ kind }) => kind !== 'array')
        .map((declaration) => ({
          ...{ block: id, parameter: declaration.name, path: `${id}.${declaration.name}`, declaration },
          title: `${titles.get(id)}: ${declaration.title}`,
          value: (parameters[declaration.name] ?? declaration.default) as SweepValue,
        })),
    )
}

export function isNumeric({ declaration: { kind } }: Tunable): boolean {
  return kind === 'number' || kind === 'integer'
}

/** A first guess at what to sweep, as `parseValues` reads it. A size that sets the bill stays near its value. */
export function suggestedValues({ declaration, value }: Tunable): string {
  const { kind, choices, range, minimum = -Infinity, maximum = Infinity, multipleOf = 1, scale } = declaration
  if (kind === 'boolean') return 'false, true'
  if (typeof value !== 'number') return choices?.join(', ') ?? String(value)
  const within = (number: number): number => clamp(number, minimum, maximum)
  if (kind === 'integer') {
    const sizes = [0.25, 0.5, 1, 2, 4].map((factor) =>
      within(Math.ceil((value * factor) / multipleOf) * multipleOf),
    )
    return [...new Set(value ? sizes : [0, 1, 2, 4].map(within))].join(', ')
  }
  const isLog = scale === 'log' && value > 0
  const reach = Math.abs(value) / 2 || 1
  const isBounded = maximum - minimum <= 100
  const ends = isLog
    ? [value / 30, value * 30].map((end) => Number(end.toPrecision(1)))
    : (range ?? (isBounded ? [minimum, maximum] : [value - reach, value + reach]))
  return `${ends.map((end) => formatNumber(within(end), 3)).join(':')}:21${isLog ? ':log' : ''}`
}

/**
 * `current` with the settings that an experiment on `origin` found, and with its record of fitted MLPs.
 * Null if `current` no longer has those blocks.
 */
export function applied(current: Pipeline, origin: Pipeline, settings: readonly Change[]): Pipeline | null {
  const typeIn = ({ blocks }: Pipeline, block: string): string | undefined =>
    blocks.find(({ id }) => id === block)?.type
  if (settings.some(({ block }) => typeIn(current, block) !== typeIn(origin, block))) return null
  const changed = settings.reduce(withChange, current)
  return withFitRecords(changed, origin.fittedOn ?? [])
}

/** Whether two pipelines compute the same once both have these settings. */
export function isSameApartFrom(current: Pipeline, origin: Pipeline, settings: readonly Change[]): boolean {
  const changed = applied(current, origin, settings)
  return changed !== null && substanceOf(changed) === substanceOf(applied(origin, origin, settings)!)
}
