import { Option, type Command } from 'commander'
import { addNotebookOptions, notebookOf, runIdArgument, type NotebookOptions } from '../notebook'
import { print, type JsonOption } from '../output'
import { summaryJson } from '../run-json'
import { runTable } from '../run-output'
import { withEngine } from '../session'

export default function define(command: Command): void {
  addNotebookOptions(command)
    .description("change a run's name, parent, hypothesis, note or mark")
    .argument('<run>', "a run's number", runIdArgument)
    .addOption(new Option('--mark <mark>', 'whether the idea lives on').choices(['kept', 'killed', 'none']))
    .action((id: number, options: NotebookOptions & JsonOption & { mark?: 'kept' | 'killed' | 'none' }) =>
      withEngine(async ({ call }) => {
        const mark = options.mark === 'none' ? null : options.mark
        const run = await call('annotateRun', { id, ...notebookOf(options), mark })
        print(options, summaryJson(run), () => runTable([run]))
      }),
    )
}
