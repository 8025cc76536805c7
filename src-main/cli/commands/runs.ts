import type { Command } from 'commander'
import { runIdArgument } from '../notebook'
import { countArgument } from '../options'
import { print, type JsonOption } from '../output'
import { summaryJson } from '../run-json'
import { printRun, runTable } from '../run-output'
import { withEngine } from '../session'

export default function define(command: Command): void {
  command
    .description('list the stored runs, newest first, or show one with its error by layer')
    .argument('[run]', "a run's number", runIdArgument)
    .option('--limit <n>', 'only the newest', countArgument)
    .action((id: number | undefined, options: JsonOption & { limit?: number }) =>
      withEngine(async ({ call }) => {
        if (id !== undefined) return printRun({ ...options, layers: true }, await call('getRun', { id }))
        const runs = await call('listRuns', { limit: options.limit })
        print(options, runs.map(summaryJson), () =>
          runs.length > 0 ? runTable(runs) : 'No runs yet. Try: whetstone run champion --round phase1',
        )
      }),
    )
}
