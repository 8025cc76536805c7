import type { Command } from 'commander'
import { DUMP_EXTRAS } from '#shared/api/values'
import { layerList } from '#shared/layer-list'
import { canSwap } from '#shared/pipeline/values'
import { addSuiteOptions } from '../options'
import { print, table, type JsonOption } from '../output'
import { addPipelineArgument, loadPipeline, type PipelineOptions } from '../pipeline'
import { withEngine } from '../session'

export default function define(command: Command): void {
  addSuiteOptions(addPipelineArgument(command))
    .description("list the values that a pipeline's blocks publish, for dump, explain and steps")
    .action(async (source: string, options: PipelineOptions & JsonOption) => {
      const values = await withEngine(async (session) => {
        const { pipeline, round } = await loadPipeline(session, source, options)
        return session.call('listValues', { pipeline, round })
      })
      const json = values.map((value) => {
        const { name, shape, layers, meaning, isReplaceable } = value
        return { name, shape, layers, meaning, replaceable: isReplaceable, swappable: canSwap(value) }
      })
      const rows = json.map(({ name, shape, layers, meaning, replaceable, swappable }) => [
        ...[name, shape.join('×'), layerList(layers)],
        ...[swappable ? 'replace, swap' : replaceable ? 'replace' : '', meaning],
      ])
      print(options, json, () => [
        rows.length > 0
          ? table(['value', 'shape', 'layers', 'you can also', 'meaning'], rows)
          : 'No block of this pipeline publishes values.',
        `dump also takes: ${Object.keys(DUMP_EXTRAS).join(', ')}.`,
      ])
    })
}
