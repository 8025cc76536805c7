import type { Command } from 'commander'
import { DELETIONS_KEPT_DAYS, type Deletion } from '#shared/api/workspace'
import { countArgument } from '../options'
import { print, printable, table, type JsonOption } from '../output'
import { withEngine } from '../session'

const deletionJson = ({ id, label, deletedAt }: Deletion): object => ({
  deletion_id: id,
  label,
  deleted_at: deletedAt,
})

export default function define(command: Command): void {
  command
    .description(`bring back runs, sweeps, drafts or truth deleted in the last ${DELETIONS_KEPT_DAYS} days`)
    .argument('[deletion]', "a deletion's number (default: the latest)", countArgument)
    .option('--list', 'only list the deletions, newest first')
    .action((id: number | undefined, options: JsonOption & { list?: boolean }) =>
      withEngine(async ({ call }) => {
        if (!options.list) {
          const undone = await call('undoDeletion', { id })
          return print(options, deletionJson(undone), () => `Brought back ${printable(undone.label)}.`)
        }
        const deletions = await call('listDeletions', {})
        const rows = deletions.map((each) => [String(each.id), each.deletedAt.slice(0, 10), each.label])
        print(options, deletions.map(deletionJson), () =>
          rows.length > 0 ? table(['>deletion', 'on', 'of'], rows) : 'There is nothing to undo.',
        )
      }),
    )
}
