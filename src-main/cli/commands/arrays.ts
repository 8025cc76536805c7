import type { Command } from 'commander'
import { pathOf } from '#shared/api/method'
import { shapeText } from '#shared/array/stored'
import { formatNumber } from '#shared/format'
import { addRoundOptions } from '../options'
import { print, printable, table, type JsonOption } from '../output'
import { checkOutput, type OutputOptions } from '../output-file'
import { addPipelineArgument, loadPipeline, type PipelineOptions } from '../pipeline'
import { withEngine } from '../session'

export default function define(command: Command): void {
  addRoundOptions(addPipelineArgument(command))
    .description("list a pipeline's array parameters, or write them out for numpy")
    .option('--output <file.npz>', 'write them all, with block.parameter for keys')
    .option('--force', 'replace the output file')
    .action((source: string, options: PipelineOptions & OutputOptions & JsonOption) =>
      withEngine(async (session) => {
        checkOutput(options)
        const { pipeline, round } = await loadPipeline(session, source, options)
        const { output } = options
        if (output !== undefined) await session.call('saveArrays', { pipeline, round, path: output })
        const listed = (await session.call('listArrays', { pipeline, round })).map((entry) => {
          const { stored, shape, rms, problem } = entry
          const from = stored ? (stored.from ?? 'unknown') : 'its start'
          return {
            name: pathOf(entry),
            shape: stored?.shape ?? shape,
            rms,
            from,
            sha256: stored?.sha256 ?? null,
            problem,
          }
        })
        const rows = listed.map(({ name, shape, rms, from, problem }) => [
          name,
          shape ? shapeText(shape) : '',
          formatNumber(rms, 3),
          problem ?? from,
        ])
        print(options, listed, () => [
          rows.length > 0
            ? table(['array', 'shape', '>RMS', 'from'], rows)
            : printable(`${pipeline.name} has no arrays.`),
          output === undefined ? '' : printable(`Wrote ${output}.`),
        ])
      }),
    )
}
