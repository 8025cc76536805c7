import { basename } from 'node:path'
import type { Command } from 'commander'
import { MAX_FILE_BYTES } from '#shared/desktop'
import { openDataset } from '../../interop/datasets/library'
import { importReport } from '../../interop/reports/import'
import { readTextFile } from '../../files/text-file'
import { addNotebookOptions, notebookOf, type NotebookOptions } from '../notebook'
import type { JsonOption } from '../output'
import { printRun } from '../run-output'
import { withServices } from '../session'

interface Options extends NotebookOptions, JsonOption {
  dataset?: string
  split?: string
}

export default function define(command: Command): void {
  addNotebookOptions(command)
    .description("store a `whest run` report, or the grader's, as a run")
    .argument('<report>', 'the saved JSON')
    .option('--dataset <dir|hf://…>', "a copy of the report's dataset, if it is not where the report says")
    .option('--split <name>', "the dataset's split")
    .option('--layers', 'show the error of each layer')
    .action(async (path: string, options: Options) => {
      const saved = {
        ...notebookOf(options),
        fileName: basename(path),
        text: readTextFile(path, MAX_FILE_BYTES),
      }
      const run = await withServices(async (services, watcher) => {
        const { dataset: source, split } = options
        if (source !== undefined) await openDataset(services, { source, split }, watcher)
        return importReport(services, saved, watcher)
      })
      printRun(options, run)
    })
}
