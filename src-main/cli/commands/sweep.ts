import type { Command } from 'commander'
import { sweepRequestSchema, type SweepPoint, type SweepRequest } from '#shared/api/experiments'
import { pathOf } from '#shared/api/method'
import { UserError } from '#shared/errors'
import { parseOrExplain } from '#shared/explain'
import { formatNumber, formatPercent, formatScientific } from '#shared/format'
import type { Pipeline } from '#shared/pipeline/file'
import { findParameter, type Declared } from '#shared/pipeline/overrides'
import { parseValues } from '#shared/values'
import { sweep } from '../../experiments/sweep'
import { addConditionOptions, conditionsOf, type ConditionOptions } from '../conditions'
import { collect } from '../options'
import { print, table } from '../output'
import { addPipelineArgument, declaredFor, loadPipeline, type PipelineOptions } from '../pipeline'
import { headlineJson } from '../run-json'
import { scoreText } from '../run-output'
import { withEngine, withServices } from '../session'

function axisOf(text: string, pipeline: Pipeline, declared: Declared): SweepRequest['axes'][number] {
  const [, path, values] = /^([^=]+)=(.+)$/s.exec(text) ?? []
  if (!path)
    throw new UserError(
      `Write an axis as block.parameter=1,2,4 or block.parameter=FROM:TO:COUNT, not "${text}".`,
    )
  const { block, declaration } = findParameter(pipeline, path.trim(), declared)
  return { block, parameter: declaration.name, values: parseValues(values, declaration.kind === 'integer') }
}

function row({ values, score, problem }: SweepPoint, isBest: boolean): string[] {
  const remark = problem ?? (score?.failedMlps ? `${score.failedMlps} failed` : isBest ? '← best' : '')
  return [
    ...values.map((value) => (typeof value === 'number' ? formatNumber(value) : String(value))),
    score ? scoreText(score) : '',
    formatScientific(score?.correctedMse),
    formatPercent(score?.utilization),
    remark,
  ]
}

export default function define(command: Command): void {
  addConditionOptions(addPipelineArgument(command))
    .description('score a pipeline over a grid of parameter values')
    .requiredOption(
      '--over <block.parameter=values>',
      'a list 1,2,4 or a range FROM:TO:COUNT[:log]; repeat it for a grid',
      collect,
    )
    .action(async (source: string, options: PipelineOptions & ConditionOptions & { over: string[] }) => {
      const { pipeline, round } = await withEngine((session) => loadPipeline(session, source, options))
      const declared = await withEngine((session) => declaredFor(session, pipeline))
      const axes = options.over.map((text) => axisOf(text, pipeline, declared))
      const request = parseOrExplain(
        sweepRequestSchema,
        { ...conditionsOf({ ...options, ...round }), pipeline, axes },
        'Bad sweep',
      )
      const { id, points, best, bestRunId, notices } = await withServices(
        (services, watcher) => sweep(services, request, watcher),
        options,
      )
      const listed = points.map(({ values, score, problem }) => ({
        parameters: Object.fromEntries(axes.map((axis, index) => [pathOf(axis), values[index]])),
        ...(score ? headlineJson(score) : { problem }),
      }))
      const messages = notices.map(({ message }) => message)
      print(
        options,
        { sweep_id: id, points: listed, best: listed[best!], best_run_id: bestRunId, notices: messages },
        () => [
          table(
            [...axes.map((axis) => `>${pathOf(axis)}`), 'score (95% interval)', '>MSE', '>C/B', ''],
            points.map((point, index) => row(point, index === best)),
          ),
          [`The best point is stored as run ${bestRunId}.`, ...messages].join('\n'),
        ],
      )
    })
}
