import type { Command } from 'commander'
import { pipelineText } from '#shared/pipeline/file'
import { PipelineError, problemsOf } from '#shared/pipeline/validate'
import { ownBlocks } from '../../own-blocks/index'
import { addPipelineArgument, loadPipeline, type PipelineOptions } from '../pipeline'
import { withEngine } from '../session'

export default function define(command: Command): void {
  addPipelineArgument(command)
    .description('print a pipeline file, to save and edit')
    .action(async (source: string, options: PipelineOptions) => {
      const { pipeline } = await withEngine((session) => loadPipeline(session, source, options))
      const problem = problemsOf(pipeline, ownBlocks().catalogue).find(({ harmless }) => !harmless)
      if (problem) throw new PipelineError(problem)
      process.stdout.write(pipelineText(pipeline))
    })
}
