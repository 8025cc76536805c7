/** What `fit` and `train` share: the fresh MLPs, the output file, and the verdict. */
import { Option, type Command } from 'commander'
import type { Judgement } from '#shared/api/experiments'
import type { MlpChoice } from '#shared/contest/suite'
import { UserError } from '#shared/errors'
import { formatCount, formatPercent } from '#shared/format'
import { countArgument } from './options'
import { printable, table } from './output'
import type { OutputOptions } from './output-file'
import { pairingJson } from './pairing-output'
import { headlineJson } from './run-json'
import { scoreText } from './run-output'
import { readSeedList } from './seed-list'

export interface TuningOptions extends OutputOptions {
  testSeed?: string
  testMlps?: number
  testMlpSeeds?: string
}

type Deed = 'fitted' | 'trained'

export function addTuningOptions(command: Command, deed: Deed): Command {
  return command
    .option('--test-seed <seed>', "the fresh MLPs' seed (default: the next of the default suite)")
    .option('--test-mlps <n>', 'how many of that seed', countArgument)
    .addOption(new Option('--test-mlp-seeds <list|file>', "the fresh MLPs' own seeds").conflicts('testSeed'))
    .option('--output <file>', `write the ${deed} pipeline`)
    .option('--force', 'replace the output file')
}

export function testOf({ testSeed, testMlps, testMlpSeeds }: TuningOptions): MlpChoice | undefined {
  if (testMlpSeeds !== undefined) return { kind: 'list', seeds: readSeedList(testMlpSeeds) }
  if (testSeed !== undefined) return { kind: 'seed', seed: testSeed, count: testMlps ?? 3 }
  if (testMlps !== undefined) throw new UserError('--test-mlps needs --test-seed.')
  return undefined
}

export function judgementJson({ before, after, beforeRunId, afterRunId, pairing }: Judgement): object {
  return {
    before: { run_id: beforeRunId, ...headlineJson(before) },
    after: { run_id: afterRunId, ...headlineJson(after) },
    ...pairingJson(pairing, [beforeRunId, afterRunId]),
  }
}

/** `values` are rows of a name, and what it was before and after. */
export function judgementLines(
  { before, after, beforeRunId, afterRunId, pairing }: Judgement,
  values: string[][],
  deed: Deed,
  { output }: TuningOptions,
): string[] {
  return [
    table(
      ['', 'before', 'after'],
      [
        ...values,
        ['C/B', formatPercent(before.utilization), formatPercent(after.utilization)],
        [`score on ${formatCount(pairing.mlps.length, 'fresh MLP')}`, scoreText(before), scoreText(after)],
        ['run', String(beforeRunId), String(afterRunId)],
      ],
    ),
    printable(pairing.verdict),
    output === undefined
      ? `\`whetstone show run:${afterRunId}\` prints the ${deed} pipeline.`
      : `Wrote ${output}.`,
  ]
}
