import type { Command } from 'commander'
import { runIdsArgument } from '../notebook'
import { print, printable, type JsonOption } from '../output'
import { withEngine } from '../session'

export default function define(command: Command): void {
  command
    .description('delete stored runs; their children pass to their parents, and `undo` brings them back')
    .argument('<runs...>', "the runs' numbers", runIdsArgument)
    .action(async (ids: number[], options: JsonOption) => {
      const { id, label } = await withEngine(({ call }) => call('deleteRuns', { ids }))
      print(
        options,
        { deleted: [...new Set(ids)], deletion_id: id },
        () => `Deleted ${printable(label)}. To undo it: whetstone undo ${id}`,
      )
    })
}
