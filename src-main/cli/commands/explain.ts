import type { Command } from 'commander'
import { USUAL_SWAPS } from '#shared/api/explanation'
import { splitValues } from '#shared/pipeline/value-list'
import { addConditionOptions, conditionsOf, type ConditionOptions } from '../conditions'
import { printExplanation } from '../explanation-output'
import { addHarnessOption, type HarnessOptions } from '../harness'
import { countArgument } from '../options'
import { addPipelineArgument, loadPipeline, type PipelineOptions } from '../pipeline'
import { withEngine } from '../session'

interface Options extends PipelineOptions, ConditionOptions, HarnessOptions {
  block?: string
  against?: string
  swap?: string[] | true
  layers?: string
  swapSamples?: number
}

/** Fewer give intervals too wide to read, and this many have shipped truth in every round. */
const usualMlps = 8

export default function define(command: Command): void {
  addHarnessOption(addConditionOptions(addPipelineArgument(command), { usualMlps }))
    .description("show which layers make the last layer's error, and what true values would remove")
    .option('--block <id>', "explain this block's own estimate, and not the output")
    .option('--against <pipeline>', "also show each layer's change from this pipeline, paired by MLP")
    .option(
      '--swap [name,…]',
      `put true values in place of these, one at a time, or together as a+b (alone: ${USUAL_SWAPS.join(',')})`,
      (text: string, earlier?: string[] | true) => [
        ...(Array.isArray(earlier) ? earlier : []),
        ...splitValues(text),
      ],
    )
    .option(
      '--layers <list>',
      'where to swap, as in "2-4, 8, last" (default: all, or a few of a slow pipeline)',
    )
    .option('--swap-samples <n>', "the inputs that give each MLP's true values", countArgument)
    .action(async (source: string, options: Options) => {
      const { block, layers, swapSamples: samples, queue } = options
      const explanation = await withEngine(async (session) => {
        const { pipeline, round } = await loadPipeline(session, source, options)
        const other =
          options.against && (await loadPipeline(session, options.against, { ...options, ...round, set: [] }))
        const named = options.swap === true ? [] : options.swap
        return session.finish(
          session.call('startExplain', {
            ...conditionsOf({ ...options, ...round, usualMlps }),
            ...{ pipeline, block, layers, samples, queue },
            against: other ? other.pipeline : undefined,
            swap: named ?? ((layers ?? samples) === undefined ? undefined : []),
          }),
        )
      })
      printExplanation(options, explanation)
    })
}
