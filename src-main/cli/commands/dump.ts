import type { Command } from 'commander'
import { formatBytes } from '#shared/format'
import { splitValues } from '#shared/pipeline/value-list'
import { addConditionOptions, conditionsOf, type ConditionOptions } from '../conditions'
import { addHarnessOption, type HarnessOptions } from '../harness'
import { collect } from '../options'
import { print, printable, table } from '../output'
import { addPipelineArgument, loadPipeline, type PipelineOptions } from '../pipeline'
import { withEngine } from '../session'

type Options = PipelineOptions & ConditionOptions & HarnessOptions & { values?: string[]; output: string }

export default function define(command: Command): void {
  addHarnessOption(addConditionOptions(addPipelineArgument(command), { isOneDraw: true }))
    .description("write a pipeline's predictions and any of its values to an .npz, in one pass")
    .option(
      '--values <a,b,…>',
      'names from `values`, NAME=FORMULA, truth, newError or weights; may be repeated',
      collect,
    )
    .requiredOption('--output <file.npz>', 'the file to write')
    .action(async (source: string, options: Options) => {
      const { output, queue } = options
      const dump = await withEngine(async (session) => {
        const { pipeline, round } = await loadPipeline(session, source, options)
        const values = (options.values ?? []).flatMap(splitValues)
        const request = { ...conditionsOf({ ...options, ...round }), pipeline, values, output, queue }
        return session.finish(session.call('startDump', request))
      })
      for (const { name, error } of dump.failed)
        console.error(printable(`warning: ${name} failed: ${error}.`))
      print(options, dump, () => [
        table(
          ['array', 'shape'],
          dump.arrays.map(({ name, shape }) => [name, shape.join('×')]),
        ),
        `Wrote ${printable(dump.path)} (${formatBytes(dump.bytes)}). Axes are MLP, layer, then the value's own.`,
      ])
    })
}
