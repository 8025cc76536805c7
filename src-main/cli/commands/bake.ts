import { Option, type Command } from 'commander'
import type { BackendChoice } from '#shared/api/runs'
import type { Bake, BakedMlp, BakeEstimate } from '#shared/api/truth'
import { samplingMethods, type TruthMethod } from '#shared/contest/truth'
import { formatCount, formatInteger, formatScientific, formatSeconds } from '#shared/format'
import {
  addBackendOption,
  addQueueOption,
  addSuiteOptions,
  addTruthOptions,
  countArgument,
  suiteOf,
  truthOf,
  type SuiteOptions,
  type TruthOptions,
} from '../options'
import { print, table, type JsonOption } from '../output'
import { withEngine } from '../session'

interface Options extends SuiteOptions, TruthOptions, JsonOption {
  backend: BackendChoice
  method?: TruthMethod
  queue?: string
  cores?: number
  output?: string
  dryRun?: boolean
}

export default function bake(command: Command): void {
  addQueueOption(addBackendOption(addTruthOptions(addSuiteOptions(command))))
    .description(
      'sample ground truth and store it; a stopped bake resumes, and a finished one can be extended',
    )
    .addOption(
      new Option('--method <name>', 'how fast truth is sampled (default: a pilot chooses)').choices(
        samplingMethods,
      ),
    )
    .option('--cores <n>', "how many of this machine's cores to use (default: all)", countArgument)
    .option('--output <dir>', 'also write a dataset that the official harness reads')
    .option('--dry-run', 'only say how long it would take')
    .action(async (options: Options) => {
      const { backend, queue, output, method, json: withValues } = options
      const request = {
        suite: suiteOf(options),
        truth: { ...truthOf(options), method },
        backend,
        queue,
        output,
      }
      await withEngine(async ({ call, finish }) => {
        const estimate = (await finish(call('startBake', { ...request, dryRun: true }))).estimate!
        if (options.dryRun) return printEstimate(options, estimate)
        if (estimate.mlps > 0) console.error(describe(estimate))
        printBake(options, await finish(call('startBake', { ...request, withValues })))
      }, options)
    })
}

function describe({ mlps, seconds, cores, method }: BakeEstimate): string {
  if (mlps === 0) return 'This ground truth is already at hand.'
  return `${formatCount(mlps, 'MLP')} to bake in ${method}: about ${formatSeconds(Math.ceil(seconds))} on ${formatCount(cores, 'core')}.`
}

function printEstimate(options: Options, estimate: BakeEstimate): void {
  const { mlps, seconds, cores, method } = estimate
  print(options, { mlps_to_bake: mlps, estimated_seconds: seconds, cores, method }, () => describe(estimate))
}

function printBake(options: Options, { mlps, dataset }: Bake): void {
  const outdone = mlps.filter(({ isOutdone }) => isOutdone).length
  print(options, { mlps: mlps.map(jsonOf), dataset: dataset ?? undefined }, () => [
    table(
      ['MLP', '>noise floor', '>as precise as plain samples', '>final variance', ''],
      mlps.map(({ name, noiseFloor, samples, finalVariance, reused }) => [
        name,
        formatScientific(noiseFloor),
        formatInteger(samples),
        formatScientific(finalVariance),
        reused ? 'already at hand' : 'baked',
      ]),
    ),
    outdone > 0
      ? `The dataset's own truth is more precise for ${formatCount(outdone, 'MLP')}, so runs use that unless they ask for a precision.`
      : '',
    dataset ? `Wrote the dataset ${dataset}.` : '',
  ])
}

function jsonOf(
  { name, noiseFloor, samples, finalVariance, reused, values }: BakedMlp,
  index: number,
): object {
  return {
    mlp_index: index,
    mlp_name: name,
    noise_floor: noiseFloor,
    n_samples: samples,
    avg_variance: finalVariance,
    reused,
    per_layer_noise_floor: values?.noiseFloors,
    final_means: values?.means.at(-1),
    final_halves: values?.finalHalves,
    all_layer_means: values?.means,
  }
}
