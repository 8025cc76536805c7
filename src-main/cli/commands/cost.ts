import type { Command } from 'commander'
import type { Cost, Saving } from '#shared/api/design'
import type { MeasuredEstimator, PythonFiles } from '#shared/api/python'
import { limitFailure } from '#shared/contest/mlp-score'
import type { Charge, Round } from '#shared/contest/rounds'
import { roundLabel } from '#shared/contest/suite'
import { formatInteger, formatNumber, formatPercent, formatScientific, formatSeconds } from '#shared/format'
import { FREE_SHARE, type Bill } from '#shared/meter/bill'
import type { CostPart } from '#shared/meter/breakdown'
import { withParameter } from '#shared/pipeline/overrides'
import { hasPython, isBarePython } from '#shared/pipeline/python'
import { splitWire } from '#shared/pipeline/wiring'
import { addHarnessOption, type HarnessOptions } from '../harness'
import { addSuiteOptions, shareArgument, suiteOf } from '../options'
import { facts, print, table, type JsonOption } from '../output'
import { addPipelineArgument, loadPipeline, type PipelineOptions } from '../pipeline'
import { measuredJson, measuredText } from '../python-output'
import { withEngine, type Session } from '../session'

interface Options extends PipelineOptions, HarnessOptions, JsonOption {
  fill?: string
  utilization: number
  operations?: boolean
  routines?: boolean
  layers?: boolean
  savings?: boolean
}

function chargeJson({ flops, calls, effectiveCompute }: Charge, round: Round): object {
  return {
    flops,
    calls,
    effective_compute: effectiveCompute,
    compute_utilization: effectiveCompute / round.flopBudget,
  }
}

function partJson({ kind, name, doc, byLayer, parts, ...charge }: CostPart, round: Round): object {
  return {
    kind,
    name,
    doc,
    ...chargeJson(charge, round),
    by_layer: byLayer,
    parts: parts.map((part) => partJson(part, round)),
  }
}

type Row = [name: string, charge: Charge]

const costliestFirst = (rows: Row[]): Row[] =>
  rows.toSorted(([, a], [, b]) => b.effectiveCompute - a.effectiveCompute)

function chargeTable(heading: string, rows: Row[], round: Round): string {
  const cells = rows.map(([name, { flops, calls, effectiveCompute }]) => [
    name,
    formatInteger(flops),
    formatInteger(calls),
    formatPercent(effectiveCompute / round.flopBudget),
  ])
  return table([heading, '>FLOPs', '>calls', '>C/B'], cells)
}

/** Each part under its owner, down to those that are a thousandth of the bill. */
function routineRows(parts: CostPart[], least: number, indent = ''): Row[] {
  return parts
    .filter(({ kind, effectiveCompute }) => kind === 'block' || effectiveCompute >= least)
    .flatMap((part): Row[] => [
      [indent + part.name + (part.kind === 'routine' ? '()' : ''), part],
      ...routineRows(part.parts, least, `${indent}  `),
    ])
}

function layerTable(parts: CostPart[], round: Round): string {
  const rows = Array.from({ length: round.depth + 1 }, (_, layer) => [
    layer === 0 ? 'before' : String(layer),
    ...parts.map(({ byLayer }) => formatScientific(byLayer[layer])),
    formatPercent(parts.reduce((sum, { byLayer }) => sum + byLayer[layer], 0) / round.flopBudget),
  ])
  return table(['layer', ...parts.map(({ name }) => `>${name}`), '>C/B'], rows)
}

function totals(cost: Bill, round: Round, fails: boolean, mlp?: string): string {
  const time = round.lambdaFlopsPerSecond > 0 ? ', billed' : ''
  return facts([
    [
      'FLOPs',
      `${formatInteger(cost.flops)}, ${mlp ? `as flopscope measured them on ${mlp}` : 'exactly as flopscope meters them'}`,
    ],
    [
      'calls',
      `${formatInteger(cost.calls)}, an estimated ${formatSeconds(cost.unmeteredSeconds)} of unmetered time${time}`,
    ],
    [
      'C/B',
      `${formatPercent(cost.utilization)} of ${formatScientific(round.flopBudget)} (${roundLabel(round)})`,
    ],
    ['multiplier', formatNumber(fails ? 1 : cost.multiplier, 3)],
  ])
}

interface Answer {
  filled?: number
  cost: Cost & { estimators?: MeasuredEstimator[] }
  savings?: Saving[]
  python?: { files: PythonFiles[]; isBare: boolean }
}

async function ask(session: Session, source: string, options: Options): Promise<Answer> {
  const { fill, utilization } = options
  const { pipeline, round } = await loadPipeline(session, source, options)
  const design = { pipeline, round }
  const measure = (): Promise<Answer['cost']> =>
    session.finish(
      session.call('startMeasure', { pipeline: design.pipeline, suite: suiteOf({ ...options, ...round }) }),
    )
  const python = hasPython(pipeline)
    ? { files: await session.call('pythonFiles', { pipeline }), isBare: isBarePython(pipeline) }
    : undefined
  let filled: number | undefined
  if (fill !== undefined) {
    if (python) await measure()
    const { block, port: parameter = '' } = splitWire(fill)
    filled = (await session.call('fitToBudget', { ...design, block, parameter, utilization })).value
    design.pipeline = withParameter(pipeline, fill, filled)
  }
  const cost = await (python ? measure() : session.call('cost', design))
  return {
    filled,
    cost,
    python,
    savings: options.savings ? await session.call('savings', design) : undefined,
  }
}

export default function define(command: Command): void {
  addHarnessOption(addSuiteOptions(addPipelineArgument(command)))
    .description(
      "a pipeline's bill, with nothing run; or a Python estimator's by line, measured on the suite",
    )
    .option('--routines', 'open each block into its routines and operations')
    .option('--layers', "split each block's compute by layer")
    .option('--savings', 'also bill it with each block bypassed, to show what the block saves')
    .option('--operations', 'split the bill by operation too')
    .option(
      '--fill <block.parameter>',
      'first raise this count, rank or threshold as far as --utilization allows',
    )
    .option('--utilization <share>', 'the C/B that --fill aims for', shareArgument, FREE_SHARE)
    .action(async (source: string, options: Options) => {
      const { filled, cost, savings, python } = await withEngine((session) => ask(session, source, options))
      const { round, bill, parts, estimators = [] } = cost
      const failure =
        estimators.find(({ mlps }) => mlps[0].failure)?.mlps[0].failure ?? limitFailure(bill, round)
      const json = {
        ...chargeJson(bill, round),
        flop_budget: round.flopBudget,
        score_multiplier: failure ? 1 : bill.multiplier,
        estimated_residual_wall_time_s: bill.unmeteredSeconds,
        failure,
        filled: filled === undefined ? undefined : { [options.fill!]: filled },
        by_block: bill.byBlock.map((part) => ({ block: part.block, ...chargeJson(part, round) })),
        by_operation: bill.byOperation.map((part) => ({
          operation: part.operation,
          ...chargeJson(part, round),
        })),
        parts: options.routines || options.layers ? parts.map((part) => partJson(part, round)) : undefined,
        savings: savings?.map((saving) => ({ block: saving.block, ...chargeJson(saving, round) })),
        ...(python && measuredJson(estimators)),
      }
      const operations = costliestFirst(bill.byOperation.map((part) => [part.operation, part]))
      const saved = savings?.map((saving): Row => [saving.block, saving])
      print(options, json, () => [
        filled === undefined ? '' : `--set ${options.fill}=${filled}`,
        ...estimators.flatMap((estimator) => measuredText(estimator, python!.files)),
        python?.isBare
          ? ''
          : chargeTable(
              'block',
              routineRows(parts, options.routines ? bill.effectiveCompute / 1000 : Infinity),
              round,
            ),
        options.layers ? layerTable(parts, round) : '',
        options.operations ? chargeTable('operation', operations, round) : '',
        saved ? (saved.length > 0 ? chargeTable('saved by', saved, round) : 'No block lowers the bill.') : '',
        totals(bill, round, failure !== null, estimators[0]?.mlps[0].name),
        failure ? `The harness would score it as a prediction of zeros: ${failure.message}.` : '',
      ])
    })
}
