import { Option, type Command } from 'commander'
import type { BackendChoice } from '#shared/api/runs'
import type { BakeEstimate } from '#shared/api/truth'
import { samplingMethods, type Truth, type TruthMethod } from '#shared/contest/truth'
import { formatCount, formatInteger, formatScientific, formatSeconds } from '#shared/format'
import type { Member } from '#shared/contest/member'
import { resolveSuite } from '../../experiments/suites'
import { ensureTruth, estimateBake } from '../../truth/ensure'
import { addInto, rowsOf } from '../../truth/sampling/vectors'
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
import { withServices } from '../session'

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
      const suite = suiteOf(options)
      const request = { ...truthOf(options), method: options.method }
      const datasets = options.output === undefined ? undefined : await import('../../interop/datasets/write')
      const folder = datasets?.newDatasetFolder(options.output!)
      const { members, estimate, truths } = await withServices(async (services, watcher) => {
        const { members } = await resolveSuite(services, suite, watcher)
        const mlps = members.map(({ mlp }) => mlp)
        const baking = {
          ...services,
          backend: options.backend,
          signal: watcher.signal,
          onProgress: watcher.progress,
        }
        const estimate = await estimateBake(mlps, request, baking)
        if (options.dryRun) return { members, estimate }
        if (estimate.mlps > 0) console.error(describe(estimate))
        const truths = await ensureTruth(mlps, request, baking)
        await datasets?.writeDataset(services, folder!, members, truths, watcher)
        return { members, estimate, truths }
      }, options)
      if (truths) return report(options, members, truths, folder)
      const { mlps, seconds, cores, method } = estimate
      print(options, { mlps_to_bake: mlps, estimated_seconds: seconds, cores, method }, () =>
        describe(estimate),
      )
    })
}

function describe({ mlps, seconds, cores, method }: BakeEstimate): string {
  if (mlps === 0) return 'This ground truth is already at hand.'
  return `${formatCount(mlps, 'MLP')} to bake in ${method}: about ${formatSeconds(Math.ceil(seconds))} on ${formatCount(cores, 'core')}.`
}

function report(options: Options, members: Member[], truths: Truth[], folder?: string): void {
  const mlps = options.json
    ? truths.map((truth, index) => ({ mlp_index: index, mlp_name: members[index].name, ...jsonOf(truth) }))
    : []
  print(options, { mlps, dataset: folder }, () => [
    table(
      ['MLP', '>noise floor', '>as precise as plain samples', '>final variance', ''],
      truths.map(({ noiseFloors, samples, finalVariance, reused }, index) => [
        members[index].name,
        formatScientific(noiseFloors.at(-1)),
        formatInteger(samples),
        formatScientific(finalVariance),
        reused ? 'already at hand' : 'baked',
      ]),
    ),
    folder ? `Wrote the dataset ${folder}.` : '',
  ])
}

function jsonOf({ means, groups, noiseFloors, finalVariance, samples, reused }: Truth): object {
  const width = groups[0].length
  const layers = rowsOf(means, width).map((layer) => [...layer])
  const halves = [new Float64Array(width), new Float64Array(width)]
  groups.forEach((group, index) => addInto(halves[index % 2], group, 2 / groups.length))
  return {
    noise_floor: noiseFloors.at(-1),
    n_samples: samples,
    avg_variance: finalVariance,
    reused,
    per_layer_noise_floor: noiseFloors,
    final_means: layers.at(-1),
    final_halves: halves.map((half) => [...half]),
    all_layer_means: layers,
  }
}
