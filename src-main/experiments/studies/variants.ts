/** Scores many variants of a pipeline. What they share is computed once. */
import { setImmediate } from 'node:timers/promises'
import { experimentLimits } from '#shared/api/experiments'
import { pathOf } from '#shared/api/method'
import type { SweepRequest, SweepValue } from '#shared/api/studies'
import { limitFailure } from '#shared/contest/mlp-score'
import type { Score } from '#shared/contest/score-types'
import { sum } from '#shared/contest/statistics'
import { UserError } from '#shared/errors'
import { formatInteger } from '#shared/format'
import type { Pipeline } from '#shared/pipeline/file'
import { findParameter, withParameter } from '#shared/pipeline/overrides'
import { formatValue } from '#shared/values'
import { catalogueFor } from '../../own-blocks/recorded'
import type { Design } from '../../runtime/design'
import { processBytes } from '../../runtime/evaluation/resources'
import type { Watcher } from '../../runtime/jobs'
import type { Services } from '../../runtime/services'
import type { Bench } from '../runs'
import { scoreAll } from '../scoring'

/** Variants scored together share each MLP's weights, and results grow between groups. */
const variantsAtOnce = 16
/** Bounds the memory of programs that are traced and not yet scored. */
const nodesAhead = 200_000

export interface Scored {
  design: Design
  score: Score
}

/** Or why it cannot be scored. */
export type Variant = Scored | string

export function designOrProblem(bench: Bench, pipeline: Pipeline): Design | string {
  try {
    const design = bench.design(pipeline)
    if (!limitFailure(design.bill, design.round)) processBytes(design.program)
    return design
  } catch (error) {
    if (error instanceof UserError) return error.message
    throw error
  }
}

/** Gives them in order, a group at a time. */
export async function* scoreVariants(
  services: Services,
  bench: Bench,
  pipelines: readonly Pipeline[],
  { signal, progress }: Watcher,
): AsyncGenerator<Variant[]> {
  const ready: (Design | string)[] = []
  /** Uses the wait for the workers, and yields between traces so that the window's meter stays live. */
  async function traceAhead(first: number, isWaiting: () => boolean): Promise<void> {
    const nodes = (): number =>
      sum(ready.map((design) => (typeof design === 'string' ? 0 : design.program.nodes.length)))
    while (
      first + ready.length < pipelines.length &&
      (ready.length === 0 || (isWaiting() && nodes() < nodesAhead))
    )
      ready.push(await setImmediate(designOrProblem(bench, pipelines[first + ready.length]), { signal }))
  }

  await traceAhead(0, () => false)
  for (let first = 0; ready.length > 0;) {
    const traced = ready.splice(0, variantsAtOnce)
    const designs = traced.filter((design) => typeof design !== 'string')
    let isScoring = true
    const scoring = scoreAll(services, designs, bench, {
      signal,
      progress: ({ fraction, label }) =>
        progress({
          fraction: (first + (fraction ?? 0) * traced.length) / pipelines.length,
          label: pipelines.length > 1 ? `Variant ${first + 1} of ${pipelines.length}: ${label}` : label,
        }),
    }).finally(() => (isScoring = false))
    const [scores] = await Promise.all([scoring, traceAhead(first + traced.length, () => isScoring)])
    yield traced.map((design) =>
      typeof design === 'string' ? design : { design, score: scores[designs.indexOf(design)] },
    )
    first += traced.length
  }
}

type Grid = Pick<SweepRequest, 'pipeline' | 'axes'>

/** Every combination. The last list varies fastest. */
export function combinations<Value>(lists: readonly (readonly Value[])[]): Value[][] {
  return lists.reduce<Value[][]>(
    (rows, values) => rows.flatMap((row) => values.map((value) => [...row, value])),
    [[]],
  )
}

/** `times` is how often the grid is gone through. */
export function checkGrid(services: Services, { pipeline, axes }: Grid, times = 1): void {
  const paths = axes.map(pathOf)
  for (const [index, path] of paths.entries()) {
    if (findParameter(pipeline, path, catalogueFor(services, pipeline)).declaration.kind === 'array')
      throw new UserError(`${path} is an array, which cannot be swept.`)
    if (paths.indexOf(path) < index) throw new UserError(`${path} is swept twice.`)
  }
  const count = axes.reduce((product, { values }) => product * values.length, times)
  if (count > experimentLimits.sweepPoints)
    throw new UserError(
      `The grid has ${formatInteger(count)} points, and the limit is ${formatInteger(experimentLimits.sweepPoints)}.`,
    )
}

export function pipelineAt({ pipeline, axes }: Grid, values: readonly SweepValue[]): Pipeline {
  return axes.reduce((edited, axis, index) => withParameter(edited, pathOf(axis), values[index]), pipeline)
}

/** Each as `block.parameter=value`. */
export function settingsAt(axes: Grid['axes'], values: readonly SweepValue[]): string[] {
  return values.map((value, axis) => `${pathOf(axes[axis])}=${formatValue(value)}`)
}
