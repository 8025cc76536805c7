import { Option, type Command } from 'commander'
import { fitRequestSchema, type FitRequest } from '#shared/api/experiments'
import { pathOf } from '#shared/api/method'
import { UserError } from '#shared/errors'
import { parseOrExplain } from '#shared/explain'
import { formatCount, formatNumber, formatPercent, parseNumber } from '#shared/format'
import type { Pipeline } from '#shared/pipeline/file'
import { findParameter, type Declared } from '#shared/pipeline/overrides'
import { addConditionOptions, conditionsOf, type ConditionOptions } from '../conditions'
import { collect, countArgument, shareArgument } from '../options'
import { print, printable, table } from '../output'
import { checkOutput } from '../output-file'
import { pairingJson } from '../pairing-output'
import { addPipelineArgument, declaredFor, loadPipeline, type PipelineOptions } from '../pipeline'
import { headlineJson } from '../run-json'
import { scoreText } from '../run-output'
import { readSeedList } from '../seed-list'
import { withEngine, type Session } from '../session'

interface Options extends PipelineOptions, ConditionOptions {
  tune: string[]
  testSeed?: string
  testMlps?: number
  testMlpSeeds?: string
  maxUtilization?: number
  target?: string
  maxSteps?: number
  output?: string
  force?: boolean
}

function parameterOf(text: string, pipeline: Pipeline, declared: Declared): FitRequest['parameters'][number] {
  const [path, bounds] = text.split('=')
  const { block, declaration } = findParameter(pipeline, path.trim(), declared)
  const [min, max, ...more] = bounds?.split(':').map(parseNumber) ?? []
  if (bounds !== undefined && (min == null || max == null || more.length > 0))
    throw new UserError(`Write bounds as block.parameter=MIN:MAX, not "${text}".`)
  return { block, parameter: declaration.name, min: min ?? undefined, max: max ?? undefined }
}

function testOf({ testSeed, testMlps, testMlpSeeds }: Options): FitRequest['test'] {
  if (testMlpSeeds !== undefined) return { kind: 'list', seeds: readSeedList(testMlpSeeds) }
  if (testSeed !== undefined) return { kind: 'seed', seed: testSeed, count: testMlps ?? 3 }
  if (testMlps !== undefined) throw new UserError('--test-mlps needs --test-seed.')
  return undefined
}

async function requestOf(session: Session, source: string, options: Options): Promise<FitRequest> {
  const { pipeline, round } = await loadPipeline(session, source, options)
  const declared = await declaredFor(session, pipeline)
  const { maxUtilization, maxSteps, target } = options
  const asked = {
    ...conditionsOf({ ...options, ...round }),
    ...{ pipeline, maxUtilization, maxSteps },
    parameters: options.tune.map((text) => parameterOf(text, pipeline, declared)),
    test: testOf(options),
    target: target === undefined ? undefined : (await loadPipeline(session, target)).pipeline,
  }
  return parseOrExplain(fitRequestSchema, asked, 'Bad fit')
}

export default function define(command: Command): void {
  addConditionOptions(addPipelineArgument(command))
    .description("tune parameters on the suite's MLPs, and report on fresh ones")
    .requiredOption('--tune <block.parameter[=min:max]>', 'a parameter to tune; may be repeated', collect)
    .option('--max-utilization <share>', 'the most C/B allowed (default: 1)', shareArgument)
    .option('--target <pipeline>', "fit to this pipeline's prediction, so that training needs no truth")
    .option('--max-steps <n>', 'stop after this many steps (default: 20)', countArgument)
    .option('--test-seed <seed>', "the fresh MLPs' seed (default: the next of the default suite)")
    .option('--test-mlps <n>', 'how many of that seed', countArgument)
    .addOption(new Option('--test-mlp-seeds <list|file>', "the fresh MLPs' own seeds").conflicts('testSeed'))
    .option('--output <file>', 'write the fitted pipeline')
    .option('--force', 'replace the output file')
    .action(async (source: string, options: Options) => {
      checkOutput(options)
      const { output, queue } = options
      const result = await withEngine(async (session) => {
        const fit = await session.finish(
          session.call('startFit', { ...(await requestOf(session, source, options)), queue }),
        )
        if (output !== undefined) await session.call('savePipeline', { pipeline: fit.pipeline, path: output })
        return fit
      })
      const { before, after, beforeRunId, afterRunId, pairing } = result.report!
      const json = {
        parameters: Object.fromEntries(result.values.map((value) => [pathOf(value), value.after])),
        training_scores: result.history,
        before: { run_id: beforeRunId, ...headlineJson(before) },
        after: { run_id: afterRunId, ...headlineJson(after) },
        ...pairingJson(pairing, [beforeRunId, afterRunId]),
        pipeline: result.pipeline,
      }
      print(options, json, () => [
        table(
          ['', 'before', 'after'],
          [
            ...result.values.map((value) => [
              pathOf(value),
              formatNumber(value.before),
              formatNumber(value.after),
            ]),
            ['C/B', formatPercent(before.utilization), formatPercent(after.utilization)],
            [
              `score on ${formatCount(pairing.mlps.length, 'fresh MLP')}`,
              scoreText(before),
              scoreText(after),
            ],
            ['run', String(beforeRunId), String(afterRunId)],
          ],
        ),
        printable(pairing.verdict),
        output === undefined
          ? `\`whetstone show run:${afterRunId}\` prints the fitted pipeline.`
          : `Wrote ${output}.`,
      ])
    })
}
