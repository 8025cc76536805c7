import type { Command } from 'commander'
import { conditionsSchema, type BackendChoice } from '#shared/api/runs'
import { limitFailure, nonFiniteFailure } from '#shared/contest/mlp-score'
import { mean } from '#shared/contest/statistics'
import { UserError } from '#shared/errors'
import { formatInteger, formatNumber } from '#shared/format'
import { predictAll } from '../../runtime/evaluation/predict'
import { openBench } from '../../experiments/runs'
import { addBackendOption, addSuiteOptions, suiteOf, type SuiteOptions } from '../options'
import { print, table, type JsonOption } from '../output'
import { addPipelineArgument, loadPipeline, type PipelineOptions } from '../pipeline'
import { withServices } from '../session'

interface Options extends PipelineOptions, SuiteOptions, JsonOption {
  backend: BackendChoice
}

/** Their JSON must fit in one string. */
const mostMeans = 20_000_000

export default function define(command: Command): void {
  addBackendOption(addSuiteOptions(addPipelineArgument(command)))
    .description("a pipeline's predicted means, with no truth and nothing stored")
    .action(async (source: string, options: Options) => {
      const pipeline = loadPipeline(source, options)
      const conditions = conditionsSchema.parse({ suite: suiteOf(options), backend: options.backend })
      const result = await withServices(async (services, watcher) => {
        const {
          members,
          evaluator,
          round,
          design: designOf,
        } = await openBench(services, conditions, [pipeline], watcher)
        const { width, depth } = round
        if (members.length * width * depth > mostMeans)
          throw new UserError(
            `predict gives at most ${formatInteger(mostMeans)} means at a time. Ask for fewer MLPs.`,
          )
        const design = designOf(pipeline)
        const overLimit = limitFailure(design.bill, round)
        if (overLimit) console.error(`warning: the harness would use zeros instead, as ${overLimit.message}.`)
        const mlps = members.map(({ name, mlp }) => ({
          mlp_name: name,
          seed: mlp.seed,
          flops_used: design.bill.flops,
          error: undefined as string | undefined,
          means: null as number[][] | null,
        }))
        const batch = { evaluator, designs: [design], mlps: members.map(({ mlp }) => mlp), draws: [0] }
        await predictAll(services, batch, watcher, (outcome, index) => {
          mlps[index].error = (Array.isArray(outcome) ? nonFiniteFailure(outcome[0], width) : outcome)
            ?.message
          if (!Array.isArray(outcome)) return
          const rowOf = (layer: number): number[] =>
            Array.from(outcome[0].subarray(layer * width, (layer + 1) * width))
          mlps[index].means = Array.from({ length: depth }, (_, layer) => rowOf(layer))
        })
        return { backend: evaluator.backend, mlps }
      })
      print(options, result, () => [
        table(
          ['MLP', '>FLOPs', '>mean of last layer', 'its first neurons'],
          result.mlps.map(({ mlp_name, flops_used, means, error }) => [
            mlp_name,
            formatInteger(flops_used),
            formatNumber(means && mean(means.at(-1)!)),
            error ??
              means!
                .at(-1)!
                .slice(0, 4)
                .map((value) => formatNumber(value))
                .join(' '),
          ]),
        ),
        `Computed on the ${result.backend} back end. --json gives every layer.`,
      ])
    })
}
