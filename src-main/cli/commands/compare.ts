import { Option, type Command } from 'commander'
import { experimentLimits } from '#shared/api/experiments'
import { timeChoices, type TimeChoice } from '#shared/contest/basis'
import { UserError } from '#shared/errors'
import { comparisonJson, comparisonText } from '../comparison-output'
import { addConditionOptions, conditionsOf, type ConditionOptions } from '../conditions'
import { addFreshOptions, onFreshMlps, type FreshOptions } from '../fresh'
import { suiteOf } from '../options'
import { print } from '../output'
import { loadPipeline } from '../pipeline'
import { withEngine, type Session } from '../session'

const idOf = (name: string): number | undefined => Number(/^#?([1-9]\d{0,14})$/.exec(name)?.[1]) || undefined

/** What is not a run yet is run: as the first run named was, unless the options name a round or MLPs. */
async function runsOf(
  session: Session,
  named: readonly string[],
  options: ConditionOptions,
): Promise<number[]> {
  const { call, finish } = session
  const loaded = []
  for (const name of named) loaded.push(idOf(name) ?? (await loadPipeline(session, name, options)))
  const pipelines = loaded.filter((each) => typeof each !== 'number')
  const stored = loaded.find((each) => typeof each === 'number')
  if (pipelines.length === 0) return loaded as number[]
  const { round } = pipelines.find(({ pipeline }) => pipeline.round) ?? pipelines[0]
  const isAsked = JSON.stringify(suiteOf(options)) !== JSON.stringify(suiteOf({})) || options.repeats
  const earlier = stored && !isAsked ? (await call('getRun', { id: stored })).request : null
  const conditions = earlier ?? conditionsOf({ ...options, ...round })
  const runIds: number[] = []
  for (const each of loaded) {
    const request =
      typeof each === 'number' ? null : { ...conditions, pipeline: each.pipeline, queue: options.queue }
    runIds.push(
      request
        ? (await finish(call('startRun', { ...request, parentId: runIds[0] }))).runId!
        : (each as number),
    )
  }
  return runIds
}

export default function define(command: Command): void {
  command
    .description('say whether runs really beat the first one, on the MLPs that they all share')
    .argument(
      '<runs...>',
      "the baseline, then its challengers: runs' numbers, or pipelines and Python estimators to run first",
    )
    .option('--layers', 'show the error of each layer')
    .addOption(
      new Option(
        '--time <basis>',
        "unmetered time as each run recorded it, or estimated from every run's calls",
      )
        .choices(timeChoices)
        .default('recorded'),
    )
  addFreshOptions(
    command,
    'run their pipelines again on MLPs that chose none of their numbers, and compare those runs',
  )
  addConditionOptions(command).action(
    async (
      named: string[],
      options: ConditionOptions & FreshOptions & { layers?: boolean; time: TimeChoice },
    ) => {
      if (named.length < 2 || named.length > experimentLimits.comparedRuns)
        throw new UserError(`Name from 2 to ${experimentLimits.comparedRuns} runs.`)
      const comparison = await withEngine(async (session) => {
        const runIds = await runsOf(session, named, options)
        return options.fresh
          ? onFreshMlps(session, runIds, options)
          : session.call('compare', { runIds, time: options.time })
      })
      print(options, comparisonJson(comparison, options), () => comparisonText(comparison, options))
    },
  )
}
