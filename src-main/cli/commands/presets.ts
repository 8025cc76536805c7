import type { Command } from 'commander'
import { print, table, type JsonOption } from '../output'
import { withEngine } from '../session'

export default function define(command: Command): void {
  command.description('list the ready-made pipelines').action(async (options: JsonOption) => {
    const { presets } = await withEngine(({ call }) => call('catalogue', {}))
    const listed = presets.map(({ pipeline: { name, note = '' }, round, parent = null }) => ({
      name,
      round,
      parent,
      note,
    }))
    print(options, listed, () =>
      table(
        ['preset', 'made for', ''],
        listed.map(({ name, round, note }) => [name, round, note]),
      ),
    )
  })
}
