import type { Command } from 'commander'
import { pipelineText } from '#shared/pipeline/file'
import { PipelineError } from '#shared/pipeline/validate'
import { addPipelineArgument, loadPipeline, type PipelineOptions } from '../pipeline'
import { withEngine } from '../session'

export default function define(command: Command): void {
  addPipelineArgument(command)
    .description('print a pipeline file, to save and edit')
    .action(async (source: string, options: PipelineOptions) => {
      const { pipeline, problems } = await withEngine((session) =>
        loadPipeline(session, source, { ...options, exact: false }),
      )
      const problem = problems.find(({ harmless }) => !harmless)
      if (problem) throw new PipelineError(problem)
      process.stdout.write(pipelineText(pipeline))
    })
}
