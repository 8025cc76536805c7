import type { Command } from 'commander'
import { presets } from '#shared/pipeline/presets/index'
import { print, table, type JsonOption } from '../output'

export default function define(command: Command): void {
  command.description('list the ready-made pipelines').action((options: JsonOption) => {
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
