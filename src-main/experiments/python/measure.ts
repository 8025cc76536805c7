/** The bill of a pipeline that has Python estimators, which is known only by running them. */
import pMap from 'p-map'
import type { ParsedInput } from '#shared/api'
import type { MeasuredEstimator, Measurement } from '#shared/api/python'
import { conditionsSchema } from '#shared/api/runs'
import { nonFiniteFailure } from '#shared/contest/mlp-score'
import { breakdown } from '#shared/meter/breakdown'
import { billByLine } from '#shared/meter/by-line'
import { savingsByLine } from '#shared/meter/savings-by-line'
import type { Pipeline } from '#shared/pipeline/file'
import { billOn } from '../../runtime/design'
import type { Watcher } from '../../runtime/jobs'
import { pythonIn, type Reading } from '../../runtime/python/estimator'
import { meansOf } from '../../runtime/python/readings'
import type { Services } from '../../runtime/services'
import { openBench, type Bench } from '../runs'

/** For work that weighs a bill before it scores anything. */
export async function measureOnce(bench: Bench, pipeline: Pipeline, { signal }: Watcher): Promise<void> {
  for (const { supplier } of pythonIn(bench.design(pipeline).program))
    if (supplier.spent().length === 0)
      await bench.evaluator.python.profile(supplier, bench.members[0].mlp, { signal })
}

export async function measure(
  services: Services,
  { pipeline, suite, mostMlps }: ParsedInput<'startMeasure'>,
  watcher: Watcher,
): Promise<Measurement> {
  const bench = await openBench(services, conditionsSchema.parse({ suite }), [], watcher)
  const { evaluator, round } = bench
  const members = bench.members.slice(0, mostMlps)
  const design = bench.design(pipeline)
  const { signal } = watcher
  const { size } = services.pool
  const options = { signal, threads: Math.max(1, Math.floor(size / members.length)) }
  const estimators: MeasuredEstimator[] = []
  const onFirst: Reading[] = []
  for (const { block, supplier } of pythonIn(design.program)) {
    let done = 0
    const tell = (): void =>
      watcher.progress({
        fraction: done / members.length,
        label: `${supplier.source.entry}, ${done} of ${members.length} MLPs`,
      })
    tell()
    const results = await pMap(
      members,
      async ({ mlp, name }, at) => {
        const { reading, groups, printed } = await evaluator.python.profile(supplier, mlp, options)
        const { flops, calls, seconds } = reading
        const failure = reading.failure ?? nonFiniteFailure(meansOf(reading), round.width)
        if (at === 0) onFirst.push(reading)
        done++
        tell()
        // Two are enough to tell what does not depend on the MLP.
        return {
          groups: at < 2 ? groups : [],
          printed,
          row: { name, flops, calls, unmeteredSeconds: seconds.unmetered, failure },
        }
      },
      { concurrency: size, signal },
    )
    const [{ groups, printed, row }, second] = results
    estimators.push({
      ...{ block, printed, digest: supplier.source.digest },
      ...billByLine(groups, row.flops),
      mlps: results.map((result) => result.row),
      findings: savingsByLine(groups, second?.groups ?? [], round),
    })
  }
  const bill = billOn(design, [onFirst])
  return { round, bill, parts: breakdown(design.program, round, bill), estimators }
}
