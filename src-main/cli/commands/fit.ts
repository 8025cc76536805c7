import type { Command } from 'commander'
import { fitRequestSchema, type FitRequest } from '#shared/api/experiments'
import { pathOf } from '#shared/api/method'
import { UserError } from '#shared/errors'
import { parseOrExplain } from '#shared/explain'
import { formatNumber, parseNumber } from '#shared/format'
import type { Pipeline } from '#shared/pipeline/file'
import { findParameter, type Declared } from '#shared/pipeline/overrides'
import { addConditionOptions, conditionsOf, type ConditionOptions } from '../conditions'
import { collect, countArgument, shareArgument } from '../options'
import { print } from '../output'
import { checkOutput } from '../output-file'
import { addPipelineArgument, declaredFor, loadPipeline, type PipelineOptions } from '../pipeline'
import { withEngine, type Session } from '../session'
import { addTuningOptions, judgementJson, judgementLines, testOf, type TuningOptions } from '../tuning'

interface Options extends PipelineOptions, ConditionOptions, TuningOptions {
  tune: string[]
  maxUtilization?: number
  target?: string
  maxSteps?: number
}

function parameterOf(text: string, pipeline: Pipeline, declared: Declared): FitRequest['parameters'][number] {
  const [path, bounds] = text.split('=')
  const { block, declaration } = findParameter(pipeline, path.trim(), declared)
  const [min, max, ...more] = bounds?.split(':').map(parseNumber) ?? []
  if (bounds !== undefined && (min == null || max == null || more.length > 0))
    throw new UserError(`Write bounds as block.parameter=MIN:MAX, not "${text}".`)
  return { block, parameter: declaration.name, min: min ?? undefined, max: max ?? undefined }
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
  addTuningOptions(command, 'fitted').action(async (source: string, options: Options) => {
    checkOutput(options)
    const { output, queue } = options
    const result = await withEngine(async (session) => {
      const fit = await session.finish(
        session.call('startFit', { ...(await requestOf(session, source, options)), queue }),
      )
      if (output !== undefined) await session.call('savePipeline', { pipeline: fit.pipeline, path: output })
      return fit
    })
    const { values, history, report, pipeline } = result
    const json = {
      parameters: Object.fromEntries(values.map((value) => [pathOf(value), value.after])),
      training_scores: history,
      ...judgementJson(report!),
      pipeline,
    }
    const rows = values.map((value) => [pathOf(value), formatNumber(value.before), formatNumber(value.after)])
    print(options, json, () => judgementLines(report!, rows, 'fitted', options))
  })
}
