import type { Command } from 'commander'
import { formatCount } from '#shared/format'
import { deleteRuns, getSummary } from '../../store/runs'
import { runIdsArgument } from '../notebook'
import { print, type JsonOption } from '../output'
import { withServices } from '../session'

export default function define(command: Command): void {
  command
    .description('delete stored runs; their children pass to their parents')
    .argument('<runs...>', "the runs' numbers", runIdsArgument)
    .action((ids: number[], options: JsonOption) =>
      withServices(({ store }) => {
        const deleted = [...new Set(ids)].map((id) => getSummary(store, id).id)
        deleteRuns(store, deleted)
        print(options, { deleted }, () => `Deleted ${formatCount(deleted.length, 'run')}.`)
      }),
    )
}
