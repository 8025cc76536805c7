import type { Command } from 'commander'
import { addConditionOptions, conditionsOf, type ConditionOptions } from '../conditions'
import { print } from '../output'
import { summaryJson } from '../run-json'
import { runTable } from '../run-output'
import { withEngine } from '../session'

export default function define(command: Command): void {
  addConditionOptions(command)
    .description("replay the Phase 1 write-up's ladder as a line of runs, in Phase 1 unless told otherwise")
    .action(async (options: ConditionOptions) => {
      const conditions = conditionsOf({ round: 'phase1', ...options })
      const runs = await withEngine(async ({ call, finish }) => {
        const { runIds } = await finish(call('startLadder', { ...conditions, queue: options.queue }))
        return Promise.all(runIds.map((id) => call('getRun', { id })))
      })
      print(options, runs.map(summaryJson), () => runTable(runs))
    })
}
