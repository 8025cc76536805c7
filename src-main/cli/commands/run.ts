import type { Command } from 'commander'
import { UserError } from '#shared/errors'
import { runPipeline } from '../../experiments/runs'
import { addConditionOptions, conditionsOf, type ConditionOptions } from '../conditions'
import { addHarnessOption, offerHarness, type HarnessOptions } from '../harness'
import { addNotebookOptions, notebookOf, type NotebookOptions } from '../notebook'
import { addPipelineArgument, loadPipeline, type PipelineOptions } from '../pipeline'
import { printRun } from '../run-output'
import { withEngine, withServices } from '../session'

type Options = PipelineOptions & ConditionOptions & NotebookOptions & HarnessOptions

export default function define(command: Command): void {
  addHarnessOption(addNotebookOptions(addConditionOptions(addPipelineArgument(command))))
    .description('score a pipeline, or an estimator.py under the official harness, and store the run')
    .option('--layers', 'show the error of each layer')
    .action(async (source: string, options: Options) => {
      const { pipeline, round } = /\.py$/i.test(source)
        ? {}
        : await withEngine((session) => loadPipeline(session, source, options))
      const request = { ...conditionsOf({ ...options, ...round }), ...notebookOf(options) }
      if (!pipeline && options.set) throw new UserError('--set changes a pipeline, not an estimator.py.')
      if (!pipeline) await withEngine((session) => offerHarness(session, options))
      const run = await withServices(async (services, watcher) => {
        if (pipeline) return runPipeline(services, { ...request, pipeline }, watcher)
        const { runEstimator } = await import('../../experiments/run-estimator')
        return runEstimator(services, { ...request, path: source }, watcher)
      }, options)
      printRun(options, run)
    })
}
