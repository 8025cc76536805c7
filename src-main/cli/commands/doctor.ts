import type { Command } from 'commander'
import { print, table, type JsonOption } from '../output'
import { withEngine } from '../session'

export default function define(command: Command): void {
  command.description('say what works on this machine').action(async (options: JsonOption) => {
    const found = await withEngine(({ call }) => call('doctor', {}))
    print(options, found, () =>
      table(
        ['', '', ''],
        found.map(({ name, state, detail }) => [name, state, detail]),
      ),
    )
    if (found.some(({ state }) => state === 'broken')) process.exitCode = 1
  })
}
