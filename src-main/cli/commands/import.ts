import { basename } from 'node:path'
import type { Command } from 'commander'
import { MAX_FILE_BYTES } from '#shared/desktop'
import { importReport } from '../../interop/reports/import'
import { readUserFile } from '../../text-file'
import { addNotebookOptions, notebookOf, type NotebookOptions } from '../notebook'
import type { JsonOption } from '../output'
import { printRun } from '../run-output'
import { withServices } from '../session'

export default function define(command: Command): void {
  addNotebookOptions(command)
    .description("store a `whest run` report, or the grader's, as a run")
    .argument('<report>', 'the saved JSON')
    .option('--layers', 'show the error of each layer')
    .action(async (path: string, options: NotebookOptions & JsonOption) => {
      const saved = {
        ...notebookOf(options),
        fileName: basename(path),
        text: readUserFile(path, MAX_FILE_BYTES),
      }
      printRun(options, await withServices((services, watcher) => importReport(services, saved, watcher)))
    })
}
