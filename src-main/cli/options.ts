/** The options that several commands share, each beside the function that reads it. */
import { InvalidArgumentError, Option, type Command } from 'commander'
import { UserError } from '#shared/errors'
import { parseOrExplain } from '#shared/explain'
import { parseNumber } from '#shared/format'
import { roundNames } from '#shared/contest/rounds'
import {
  defaultMlps,
  roundChoiceSchema,
  suiteSchema,
  type MlpChoice,
  type RoundChoice,
  type Suite,
} from '#shared/contest/suite'
import { layouts, type Layout } from '#shared/contest/seeds'
import { truthRequestSchema, type TruthRequest } from '#shared/contest/truth'
import { absolutePath } from '../files/user-paths'
import { readSeedList } from './seed-list'

export function numberArgument(text: string): number {
  const value = parseNumber(text)
  if (value === null) throw new InvalidArgumentError('Expected a number, such as 5000, 1e6 or 2^20.')
  return value
}

export function countArgument(text: string): number {
  const value = numberArgument(text)
  if (!Number.isSafeInteger(value) || value < 1)
    throw new InvalidArgumentError('Expected a whole number from 1.')
  return value
}

export function shareArgument(text: string): number {
  const value = numberArgument(text)
  if (value <= 0 || value > 1)
    throw new InvalidArgumentError('Expected a share of the budget, such as 0.1 or 10%.')
  return value
}

/** For an option that may be given several times. */
export function collect(text: string, earlier: string[] = []): string[] {
  return [...earlier, text]
}

export function addRoundOptions(
  command: Command,
  description = "shape, budget and time rules (default: the pipeline's own, or else phase2)",
): Command {
  return command
    .addOption(new Option('--round <name>', description).choices(roundNames))
    .option('--width <n>', 'another width, which makes a custom round', countArgument)
    .option('--depth <n>', 'another depth', countArgument)
    .option('--flop-budget <flops>', 'another budget B', countArgument)
}

export function roundOf(options: RoundChoice): RoundChoice {
  return roundChoiceSchema.parse(options)
}

const USUAL_MLPS = 3

export interface SuiteOptions extends RoundChoice {
  seed?: string
  nMlps?: number
  /** How many a seed gives by default. */
  usualMlps?: number
  mlpSeeds?: string
  dataset?: string
  split?: string
  weights?: string[]
  layout?: Layout
}

export function addSuiteOptions(command: Command, usualMlps = USUAL_MLPS): Command {
  return addRoundOptions(command)
    .addOption(
      new Option('--seed <seed>', 'the MLPs of `whest run --seed`').conflicts(['mlpSeeds', 'dataset']),
    )
    .addOption(
      new Option('--mlp-seeds <list|file>', "one MLP for each seed, as a dataset's rows are made").conflicts(
        'dataset',
      ),
    )
    .option('--dataset <dir|hf://…>', "a dataset's MLPs, with its truth")
    .option('--split <name>', "the dataset's split")
    .addOption(
      new Option('--weights <file>', 'your own networks, in an .npz or .safetensors file; may be repeated')
        .argParser(collect)
        .conflicts(['seed', 'mlpSeeds', 'dataset']),
    )
    .addOption(
      new Option(
        '--layout <order>',
        "the axes of a layer's matrix, where --weights does not show them",
      ).choices(layouts),
    )
    .option('--n-mlps <n>', `how many MLPs (default: ${usualMlps}, or all of a list or file)`, countArgument)
}

export function suiteOf(options: SuiteOptions): Suite {
  const round = roundOf(options)
  return parseOrExplain(
    suiteSchema,
    { round, mlps: filedMlpsOf(options) ?? seededMlpsOf(options, round) },
    'Bad suite',
  )
}

/** The MLPs that are read from files, if the options name any. */
export function filedMlpsOf({
  nMlps: count,
  dataset,
  split,
  weights,
  layout,
}: SuiteOptions): MlpChoice | undefined {
  if (split !== undefined && dataset === undefined) throw new UserError('--split needs --dataset.')
  if (layout !== undefined && weights === undefined) throw new UserError('--layout needs --weights.')
  if (dataset !== undefined) return { kind: 'dataset', source: dataset, split, count }
  return (
    weights && {
      kind: 'weights',
      files: weights.map((path) => ({ path: absolutePath(path), layout })),
      count,
    }
  )
}

function seededMlpsOf(
  { seed, nMlps, mlpSeeds, usualMlps = USUAL_MLPS }: SuiteOptions,
  round: RoundChoice,
): MlpChoice {
  if (seed !== undefined) return { kind: 'seed', seed, count: nMlps ?? usualMlps }
  if (mlpSeeds === undefined) return defaultMlps(round, nMlps ?? usualMlps)
  const seeds = readSeedList(mlpSeeds)
  if (nMlps !== undefined && nMlps > seeds.length)
    throw new UserError(`--n-mlps is ${nMlps}, but --mlp-seeds lists only ${seeds.length}.`)
  return { kind: 'list', seeds: seeds.slice(0, nMlps) }
}

export function addBackendOption(command: Command): Command {
  return command.addOption(
    new Option('--backend <name>', 'where to compute')
      .choices(['auto', 'cpu', 'gpu', 'reference'])
      .default('auto'),
  )
}

export function addQueueOption(command: Command): Command {
  return command.option('--queue <url>', 'let the workers of this Valkey or Redis server compute')
}

export interface TruthOptions {
  truth?: TruthRequest['kind']
  nSamples?: number
  noiseFloor?: number
}

export function addTruthOptions(command: Command): Command {
  return command
    .addOption(
      new Option('--truth <kind>', '`official` draws it exactly as `whest run` does')
        .choices(['fast', 'official'])
        .default('fast'),
    )
    .option('--n-samples <n>', 'truth as precise as this many plain samples', countArgument)
    .addOption(
      new Option('--noise-floor <mse>', 'truth with at most this noise in the last layer')
        .argParser(numberArgument)
        .conflicts('nSamples'),
    )
}

export function truthOf({ truth, nSamples, noiseFloor }: TruthOptions): TruthRequest {
  return parseOrExplain(truthRequestSchema, { kind: truth, samples: nSamples, noiseFloor }, 'Bad truth')
}
