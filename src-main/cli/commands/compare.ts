import { Option, type Command } from 'commander'
import { experimentLimits } from '#shared/api/experiments'
import { timeChoices, type TimeChoice } from '#shared/contest/basis'
import { UserError } from '#shared/errors'
import { comparisonJson, comparisonText } from '../comparison-output'
import { addFreshOptions, onFreshMlps, type FreshOptions } from '../fresh'
import { runIdsArgument } from '../notebook'
import { addQueueOption } from '../options'
import { print, type JsonOption } from '../output'
import { withEngine } from '../session'

export default function define(command: Command): void {
  command
    .description('say whether runs really beat the first one, on the MLPs that they all share')
    .argument('<runs...>', 'the baseline, then its challengers', runIdsArgument)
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
  addQueueOption(command).action(
    async (ids: number[], options: JsonOption & FreshOptions & { layers?: boolean; time: TimeChoice }) => {
      if (ids.length < 2 || ids.length > experimentLimits.comparedRuns)
        throw new UserError(`Name from 2 to ${experimentLimits.comparedRuns} runs.`)
      const comparison = await withEngine((session) =>
        options.fresh
          ? onFreshMlps(session, ids, options)
          : session.call('compare', { runIds: ids, time: options.time }),
      )
      print(options, comparisonJson(comparison, options), () => comparisonText(comparison, options))
    },
  )
}
