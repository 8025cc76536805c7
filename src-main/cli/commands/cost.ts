import type { Command } from 'commander'
import { limitFailure } from '#shared/contest/mlp-score'
import { resolveRound, type Round } from '#shared/contest/rounds'
import { roundLabel } from '#shared/contest/suite'
import { formatInteger, formatNumber, formatPercent, formatScientific, formatSeconds } from '#shared/format'
import { bill, FREE_SHARE, type Bill } from '#shared/meter/bill'
import type { Charge } from '#shared/contest/rounds'
import { compile } from '#shared/pipeline/compile'
import { fitToBudget } from '../../experiments/fit-to-budget'
import { ownBlocks } from '../../own-blocks/index'
import { addRoundOptions, shareArgument } from '../options'
import { facts, print, table, type JsonOption } from '../output'
import { addPipelineArgument, loadPipeline, type PipelineOptions } from '../pipeline'
import { withEngine } from '../session'

interface Options extends PipelineOptions, JsonOption {
  fill?: string
  utilization: number
  operations?: boolean
}

function chargeJson({ flops, calls, effectiveCompute }: Charge, round: Round): object {
  return {
    flops,
    calls,
    effective_compute: effectiveCompute,
    compute_utilization: effectiveCompute / round.flopBudget,
  }
}

function chargeTable(heading: string, charges: [string, Charge][], round: Round): string {
  const rows = charges
    .toSorted(([, a], [, b]) => b.effectiveCompute - a.effectiveCompute)
    .map(([name, { flops, calls, effectiveCompute }]) => [
      name,
      formatInteger(flops),
      formatInteger(calls),
      formatPercent(effectiveCompute / round.flopBudget),
    ])
  return table([heading, '>FLOPs', '>calls', '>C/B'], rows)
}

function totals(cost: Bill, round: Round): string {
  const time = round.lambdaFlopsPerSecond > 0 ? ', billed' : ''
  return facts([
    ['FLOPs', `${formatInteger(cost.flops)}, exactly as flopscope meters them`],
    [
      'calls',
      `${formatInteger(cost.calls)}, an estimated ${formatSeconds(cost.unmeteredSeconds)} of unmetered time${time}`,
    ],
    [
      'C/B',
      `${formatPercent(cost.utilization)} of ${formatScientific(round.flopBudget)} (${roundLabel(round)})`,
    ],
    ['multiplier', formatNumber(limitFailure(cost, round) ? 1 : cost.multiplier, 3)],
  ])
}

export default function define(command: Command): void {
  addRoundOptions(addPipelineArgument(command))
    .description("a pipeline's bill, with nothing run")
    .option('--operations', 'split the bill by operation too')
    .option(
      '--fill <block.parameter>',
      'first raise this sample count or rank as far as --utilization allows',
    )
    .option('--utilization <share>', 'the C/B that --fill aims for', shareArgument, FREE_SHARE)
    .action(async (source: string, options: Options) => {
      const { catalogue } = ownBlocks()
      const { fill, utilization } = options
      const { pipeline, round: choice } = await withEngine((session) =>
        loadPipeline(session, source, options),
      )
      const round = resolveRound(choice)
      const filled =
        fill === undefined ? undefined : fitToBudget(pipeline, round, catalogue, fill, utilization)
      const cost = filled?.bill ?? bill(compile(pipeline, round, catalogue), round)
      const failure = limitFailure(cost, round)
      const json = {
        ...chargeJson(cost, round),
        flop_budget: round.flopBudget,
        score_multiplier: failure ? 1 : cost.multiplier,
        estimated_residual_wall_time_s: cost.unmeteredSeconds,
        failure,
        filled: filled && { [fill!]: filled.value },
        by_block: cost.byBlock.map((part) => ({ block: part.block, ...chargeJson(part, round) })),
        by_operation: cost.byOperation.map((part) => ({
          operation: part.operation,
          ...chargeJson(part, round),
        })),
      }
      print(options, json, () => [
        filled ? `--set ${fill}=${filled.value}` : '',
        chargeTable(
          'block',
          cost.byBlock.map((part) => [part.block, part]),
          round,
        ),
        options.operations
          ? chargeTable(
              'operation',
              cost.byOperation.map((part) => [part.operation, part]),
              round,
            )
          : '',
        totals(cost, round),
        failure ? `The harness would score it as a prediction of zeros: ${failure.message}.` : '',
      ])
    })
}
