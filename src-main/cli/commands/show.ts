import type { Command } from 'commander'
import { arraysOf } from '#shared/pipeline/arrays'
import { PipelineError } from '#shared/pipeline/validate'
import { print, printable, type JsonOption } from '../output'
import { checkOutput, type OutputOptions } from '../output-file'
import { addPipelineArgument, loadPipeline, type PipelineOptions } from '../pipeline'
import { withEngine } from '../session'

export default function define(command: Command): void {
  addPipelineArgument(command)
    .description('print a pipeline file, to save and edit')
    .option('--output <file>', 'write it there, with its arrays in an .npz beside it')
    .option('--force', 'replace the output file')
    .action((source: string, options: PipelineOptions & OutputOptions & JsonOption) =>
      withEngine(async (session) => {
        checkOutput(options)
        const { pipeline, problems } = await loadPipeline(session, source, { ...options, exact: false })
        const problem = problems.find(({ harmless }) => !harmless)
        if (problem) throw new PipelineError(problem)
        if (options.output !== undefined) {
          const saved = await session.call('savePipeline', { pipeline, path: options.output })
          return print(options, saved, () =>
            printable(`Wrote ${saved.path}${saved.arrays ? ` and ${saved.arrays}` : ''}.`),
          )
        }
        process.stdout.write(await session.call('printPipeline', { pipeline }))
        if (arraysOf(pipeline).size > 0)
          console.error(
            "warning: This text finds its arrays in this machine's store. --output writes them too.",
          )
      }),
    )
}
