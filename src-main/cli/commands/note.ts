import { Option, type Command } from 'commander'
import { annotateRun } from '../../store/runs'
import { addNotebookOptions, notebookOf, runIdArgument, type NotebookOptions } from '../notebook'
import { print, type JsonOption } from '../output'
import { summaryJson } from '../run-json'
import { runTable } from '../run-output'
import { withServices } from '../session'

export default function define(command: Command): void {
  addNotebookOptions(command)
    .description("change a run's name, parent, hypothesis, note or mark")
    .argument('<run>', "a run's number", runIdArgument)
    .addOption(new Option('--mark <mark>', 'whether the idea lives on').choices(['kept', 'killed', 'none']))
    .action((id: number, options: NotebookOptions & JsonOption & { mark?: 'kept' | 'killed' | 'none' }) =>
      withServices(({ store }) => {
        const mark = options.mark === 'none' ? null : options.mark
        const run = annotateRun(store, id, { ...notebookOf(options), mark })
        print(options, summaryJson(run), () => runTable([run]))
      }),
    )
}
