import { basename } from 'node:path'
import type { Command } from 'commander'
import type { RoundChoice } from '#shared/contest/suite'
import { MAX_FILE_BYTES } from '#shared/desktop'
import { readTextFile } from '../../files/text-file'
import { addNotebookOptions, notebookOf, type NotebookOptions } from '../notebook'
import { addRoundOptions, roundOf } from '../options'
import type { JsonOption } from '../output'
import { printRun } from '../run-output'
import { withEngine } from '../session'

interface Options extends NotebookOptions, RoundChoice, JsonOption {
  dataset?: string
  split?: string
}

export default function define(command: Command): void {
  addRoundOptions(
    addNotebookOptions(command),
    'the round of a report that was merged by hand, and has no run_config',
  )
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
        const { id } = await call('importReport', {
          ...saved,
          round: options.round && roundOf(options),
          dataset: source === undefined ? undefined : { source, split },
        })
        return call('getRun', { id })
      })
      printRun(options, run)
    })
}
