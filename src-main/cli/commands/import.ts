import { basename } from 'node:path'
import type { Command } from 'commander'
import { MAX_FILE_BYTES } from '#shared/desktop'
import { readTextFile } from '../../files/text-file'
import { addNotebookOptions, notebookOf, type NotebookOptions } from '../notebook'
import type { JsonOption } from '../output'
import { printRun } from '../run-output'
import { withEngine } from '../session'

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
      const run = await withEngine(async ({ call, finish }) => {
        const { dataset: source, split } = options
        if (source !== undefined) await finish(call('startOpenDataset', { source, split }))
        const { id } = await call('importReport', saved)
        return call('getRun', { id })
      })
      printRun(options, run)
    })
}
