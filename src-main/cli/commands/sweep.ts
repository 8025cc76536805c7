import type { Command } from 'commander'
import { sweepRequestSchema, type Sweep, type SweepPoint, type SweepRequest } from '#shared/api/experiments'
import { pathOf } from '#shared/api/method'
import { UserError } from '#shared/errors'
import { parseOrExplain } from '#shared/explain'
import { formatNumber, formatPercent, formatScientific } from '#shared/format'
import type { Pipeline } from '#shared/pipeline/file'
import { findParameter, type Declared } from '#shared/pipeline/overrides'
import { parseValues } from '#shared/values'
import { comparisonJson, comparisonText } from '../comparison-output'
import { addConditionOptions, conditionsOf, type ConditionOptions } from '../conditions'
import { addFreshOptions, onFreshMlps, type FreshOptions } from '../fresh'
import { collect } from '../options'
import { print, table } from '../output'
import { addPipelineArgument, declaredFor, loadPipeline, type PipelineOptions } from '../pipeline'
import { headlineJson } from '../run-json'
import { scoreText } from '../run-output'
import { withEngine, type Session } from '../session'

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

type Options = PipelineOptions & ConditionOptions & FreshOptions & { over: string[] }

async function requestOf(session: Session, source: string, options: Options): Promise<SweepRequest> {
  const { pipeline, round } = await loadPipeline(session, source, options)
  const declared = await declaredFor(session, pipeline)
  const axes = options.over.map((text) => axisOf(text, pipeline, declared))
  return parseOrExplain(
    sweepRequestSchema,
    { ...conditionsOf({ ...options, ...round }), pipeline, axes },
    'Bad sweep',
  )
}

function sweepJson({ id, request, points, best, bestRunId, notices }: Sweep): object {
  const listed = points.map(({ values, score, problem }) => ({
    parameters: Object.fromEntries(request.axes.map((axis, index) => [pathOf(axis), values[index]])),
    ...(score ? headlineJson(score) : { problem }),
  }))
  return {
    ...{ sweep_id: id, points: listed, best: best === null ? null : listed[best], best_run_id: bestRunId },
    notices: notices.map(({ message }) => message),
  }
}

function sweepText({ request, points, best, bestRunId, notices }: Sweep, { fresh }: Options): string[] {
  const ending =
    best === null
      ? 'There is no best point: each is invalid, or fails on some MLP.'
      : `The best point is stored as run ${bestRunId}.${fresh ? '' : ' Add --fresh to judge it on fresh MLPs.'}`
  return [
    table(
      [...request.axes.map((axis) => `>${pathOf(axis)}`), 'score (95% interval)', '>MSE', '>C/B', ''],
      points.map((point, index) => row(point, index === best)),
    ),
    [...notices.map(({ message }) => message), ending].join('\n'),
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
  addFreshOptions(command, 'then compare the best point with the pipeline as given, on fresh MLPs').action(
    (source: string, options: Options) =>
      withEngine(async (session) => {
        const request = await requestOf(session, source, options)
        const sweep = await session.finish(session.call('startSweep', { ...request, queue: options.queue }))
        const fresh =
          options.fresh && sweep.bestRunId
            ? await onFreshMlps(session, [request.pipeline, sweep.bestRunId], options)
            : undefined
        print(options, { ...sweepJson(sweep), fresh: fresh && comparisonJson(fresh) }, () => [
          ...sweepText(sweep, options),
          ...(fresh ? comparisonText(fresh) : []),
        ])
      }),
  )
}
