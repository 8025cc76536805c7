import type { Command } from 'commander'
import { addConditionOptions, conditionsOf, type ConditionOptions } from '../conditions'
import { addHarnessOption, type HarnessOptions } from '../harness'
import { addNotebookOptions, notebookOf, type NotebookOptions } from '../notebook'
import { addPipelineArgument, loadPipeline, type PipelineOptions } from '../pipeline'
import { printRun } from '../run-output'
import { withEngine } from '../session'

type Options = PipelineOptions & ConditionOptions & NotebookOptions & HarnessOptions

export default function define(command: Command): void {
  addHarnessOption(addNotebookOptions(addConditionOptions(addPipelineArgument(command))))
    .description('score a pipeline or your own estimator.py, and store the run')
    .option('--layers', 'show the error of each layer')
    .action(async (source: string, options: Options) => {
      const run = await withEngine(async (session) => {
        const { pipeline, round } = await loadPipeline(session, source, options)
        const request = { ...conditionsOf({ ...options, ...round }), ...notebookOf(options), pipeline }
        const { runId } = await session.finish(session.call('startRun', { ...request, queue: options.queue }))
        return session.call('getRun', { id: runId! })
      })
      printRun(options, run)
    })
}
