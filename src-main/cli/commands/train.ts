import { Option, type Command } from 'commander'
import { pathOf } from '#shared/api/method'
import {
  LOSSES,
  METHODS,
  RANKING,
  describeTraining,
  rankingRows,
  trainRequestSchema,
  trainingDefaults,
  type Loss,
  type TrainRequest,
  type TrainingMethod,
} from '#shared/api/training'
import type { ParameterValue } from '#shared/blocks/declaration'
import { suiteLimits } from '#shared/contest/suite'
import { parseOrExplain } from '#shared/explain'
import { formatNumber } from '#shared/format'
import { valueText } from '#shared/pipeline/arrays'
import { readyToTrain } from '#shared/pipeline/corrector'
import { splitWire } from '#shared/pipeline/wiring'
import { addConditionOptions, conditionsOf, type ConditionOptions } from '../conditions'
import { collect, countArgument, numberArgument } from '../options'
import { print, table } from '../output'
import { checkOutput } from '../output-file'
import { addPipelineArgument, declaredFor, loadPipeline, type PipelineOptions } from '../pipeline'
import { interrupted, withEngine, type Session } from '../session'
import { addTuningOptions, judgementJson, judgementLines, testOf, type TuningOptions } from '../tuning'

interface Options extends PipelineOptions, ConditionOptions, TuningOptions {
  tune?: string[]
  reset?: boolean
  seconds?: number
  steps?: number
  loss?: Loss
  method?: TrainingMethod
  rate?: number
  cores?: number
}

/** With no count, the time sets it. The default suite is left for the verdict. */
function withSuite(options: Options): Options {
  const { seed = trainingDefaults.seed, nMlps, mlpSeeds, dataset, weights, seconds } = options
  if (mlpSeeds !== undefined || dataset !== undefined || weights !== undefined) return options
  return {
    ...options,
    seed,
    nMlps: nMlps ?? suiteLimits.mlps,
    seconds: seconds ?? (nMlps ? undefined : trainingDefaults.seconds),
  }
}

async function requestOf(session: Session, source: string, options: Options): Promise<TrainRequest> {
  const parameters = (options.tune ?? [])
    .map((text) => splitWire(text.trim()))
    .map(({ block, port }) => ({ block, parameter: port }))
  // A setting may be for a corrector that is yet to be added.
  const { pipeline: given } = await loadPipeline(session, source, { ...options, set: [], arrays: undefined })
  const declared = await declaredFor(session, given)
  const ready = readyToTrain(
    given,
    (type) => declared.get(type)?.declaration,
    parameters.map(({ block }) => block),
  )
  const { pipeline, round } = await loadPipeline(session, ready, options)
  const { reset, seconds, steps, loss, method, rate } = options
  const asked = {
    ...conditionsOf({ ...options, ...round }),
    pipeline,
    parameters,
    reset,
    seconds,
    steps,
    loss,
    method,
    rate,
    test: testOf(options),
  }
  return parseOrExplain(trainRequestSchema, asked, 'Bad training')
}

const shown = (value: ParameterValue): string =>
  typeof value === 'number' ? formatNumber(value) : valueText(value)

export default function define(command: Command): void {
  addConditionOptions(addPipelineArgument(command))
    .description('train numbers and arrays by their gradients, and report on fresh MLPs')
    .option(
      '--tune <block[.parameter]>',
      'what to train; may be repeated (default: every array, or else a new corrector)',
      collect,
    )
    .option('--reset', 'start them from their defaults, and not from where they are')
    .option(
      '--seconds <s>',
      `the time for everything (default: ${trainingDefaults.seconds}, or no limit where you choose the MLPs)`,
      numberArgument,
    )
    .option('--steps <n>', 'stop after this many steps', countArgument)
    .addOption(
      new Option(
        '--loss <name>',
        'what to minimise (default: new-errors for a corrector, or else last)',
      ).choices(Object.keys(LOSSES)),
    )
    .addOption(
      new Option(
        '--method <name>',
        'newton is far quicker for a few hundred numbers (default: descent)',
      ).choices(Object.keys(METHODS)),
    )
    .option('--rate <factor>', 'lengthen or shorten the steps of descent (default: 1)', numberArgument)
    .option('--cores <n>', "use fewer of this machine's cores", countArgument)
  command.options.find(({ long }) => long === '--n-mlps')!.description =
    'how many MLPs (default: as many as the time allows)'
  addTuningOptions(command, 'trained').action(async (source: string, options: Options) => {
    checkOutput(options)
    const { output, queue } = options
    interrupted.addEventListener('abort', () => console.error('Run the same command to go on from here.'))
    const result = await withEngine(async (session) => {
      const request = await requestOf(session, source, withSuite(options))
      const training = await session.finish(session.call('startTrain', { ...request, queue }))
      if (output !== undefined)
        await session.call('savePipeline', { pipeline: training.pipeline, path: output })
      return training
    }, options)
    const { values, mlps, truth, looks, ranking, report, loss, steps, seconds, pipeline } = result
    const json = {
      ...judgementJson(report!),
      parameters: Object.fromEntries(values.map((value) => [pathOf(value), value.after])),
      ...{ loss, steps, seconds, n_training_mlps: mlps.training, n_validation_mlps: mlps.validation },
      truth: { n_samples: truth.samples, noise_floor: truth.noiseFloor, mse_before: truth.error },
      looks: looks.map(({ lastLayer, ...look }) => ({ ...look, last_layer: lastLayer })),
      ranking,
      pipeline,
    }
    const rows = values.map((value) => [pathOf(value), shown(value.before), shown(value.after)])
    print(options, json, () => [
      describeTraining(result),
      ...(ranking.length > 0
        ? [`${RANKING.title}\n${table([...RANKING.columns], rankingRows(result))}`]
        : []),
      ...judgementLines(report!, rows, 'trained', options),
    ])
  })
}
