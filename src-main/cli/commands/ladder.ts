import type { Command } from 'commander'
import { replayLadder } from '../../engine/ladder'
import { addConditionOptions, conditionsOf, type ConditionOptions } from '../conditions'
import { print } from '../output'
import { summaryJson } from '../run-json'
import { runTable } from '../run-output'
import { withServices } from '../session'

export default function define(command: Command): void {
  addConditionOptions(command)
    .description("replay the Phase 1 write-up's ladder as a line of runs, in Phase 1 unless told otherwise")
    .action(async (options: ConditionOptions) => {
      const conditions = conditionsOf({ round: 'phase1', ...options })
      const runs = await withServices(
        (services, watcher) => replayLadder(services, conditions, watcher),
        options,
      )
      print(options, runs.map(summaryJson), () => runTable(runs))
    })
}
