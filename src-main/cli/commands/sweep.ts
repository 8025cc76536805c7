import type { Command } from 'commander'
import { pathOf } from '#shared/api/method'
import {
  dimensions,
  scalingRequestSchema,
  sweepRequestSchema,
  type ScalingRequest,
  type Sweep,
  type SweepPoint,
} from '#shared/api/studies'
import { UserError } from '#shared/errors'
import { parseOrExplain } from '#shared/explain'
import { formatPercent, formatScientific } from '#shared/format'
import { findParameter } from '#shared/pipeline/overrides'
import { formatValue, parseSizes, parseValues } from '#shared/values'
import { comparisonJson, comparisonText } from '../comparison-output'
import { addConditionOptions, conditionsOf, type ConditionOptions } from '../conditions'
import { addFreshOptions, onFreshMlps, type FreshOptions } from '../fresh'
import { collect } from '../options'
import { print, table } from '../output'
import { pairingCells } from '../pairing-output'
import { addPipelineArgument, declaredFor, loadPipeline, type PipelineOptions } from '../pipeline'
import { headlineJson } from '../run-json'
import { scoreText } from '../run-output'
import { scalingJson, scalingText } from '../scaling-output'
import { withEngine, type Session } from '../session'

type Options = PipelineOptions & ConditionOptions & FreshOptions & { over: string[] }

async function requestOf(session: Session, source: string, options: Options): Promise<ScalingRequest> {
  const { pipeline, round } = await loadPipeline(session, source, options)
  const declared = await declaredFor(session, pipeline)
  const request: ScalingRequest = { ...conditionsOf({ ...options, ...round }), pipeline, axes: [] }
  for (const text of options.over) {
    const [, path, values] = /^\s*([^=]*[^=\s])\s*=(.+)$/s.exec(text) ?? []
    if (!path)
      throw new UserError(
        `Write an axis as block.parameter=1,2,4 or block.parameter=FROM:TO:COUNT, not "${text}".`,
      )
    const dimension = dimensions.find((name) => name === path)
    if (dimension && request[dimension]) throw new UserError(`${path} is swept twice.`)
    if (dimension) request[dimension] = parseSizes(dimension, values)
    else {
      const {
        block,
        declaration: { name, kind },
      } = findParameter(pipeline, path, declared)
      request.axes.push({ block, parameter: name, values: parseValues(values, kind === 'integer') })
    }
  }
  return request
}

function row({ values, score, problem, pairing }: SweepPoint, isBest: boolean): string[] {
  const [ratio = '', interval = '', outcome = ''] = pairing ? pairingCells(pairing) : []
  const remark =
    problem ??
    (score?.failedMlps ? `${score.failedMlps} failed` : `${outcome}${isBest ? ' ← best' : ''}`.trim())
  return [
    ...values.map(formatValue),
    score ? scoreText(score) : '',
    formatScientific(score?.correctedMse),
    formatPercent(score?.utilization),
    ...[ratio, interval, remark],
  ]
}

function sweepJson({ id, request, baseline, points, best, bestRunId, notices }: Sweep): object {
  const listed = points.map(({ values, score, problem, pairing }) => ({
    parameters: Object.fromEntries(request.axes.map((axis, index) => [pathOf(axis), values[index]])),
    ...(score ? headlineJson(score) : { problem }),
    ...pairing,
  }))
  return {
    ...{ sweep_id: id, points: listed, best: best === null ? null : listed[best], best_run_id: bestRunId },
    baseline: baseline ? headlineJson(baseline) : null,
    notices: notices.map(({ message }) => message),
  }
}

function sweepText(
  { request, baseline, points, best, bestRunId, notices }: Sweep,
  { fresh }: Options,
): string[] {
  const ending =
    best === null
      ? 'There is no best point: each is invalid, or fails on some MLP.'
      : `The best point is stored as run ${bestRunId}.${fresh ? '' : ' Add --fresh to judge it on fresh MLPs.'}`
  const paired = baseline
    ? `Ratios are over the pipeline as it stands, which scores ${scoreText(baseline)}. All their intervals hold together, 95% of the time. More MLPs (--n-mlps) narrow them.`
    : 'The pipeline as it stands is invalid, so there are no ratios.'
  return [
    table(
      [
        ...request.axes.map((axis) => `>${pathOf(axis)}`),
        'score (95% interval)',
        '>MSE',
        '>C/B',
        '>ratio',
        'interval',
        '',
      ],
      points.map((point, index) => row(point, index === best)),
    ),
    [paired, ...notices.map(({ message }) => message), ending].join('\n'),
  ]
}

export default function define(command: Command): void {
  addConditionOptions(addPipelineArgument(command))
    .description('score a pipeline over a grid of parameter values, or of widths and depths')
    .requiredOption(
      '--over <block.parameter=values>',
      'a list 1,2,4 or a range FROM:TO:COUNT[:log]; repeat it for a grid. width=… and depth=… make a scaling study',
      collect,
    )
  addFreshOptions(command, 'then compare the best point with the pipeline as given, on fresh MLPs').action(
    (source: string, options: Options) =>
      withEngine(async (session) => {
        const [asked, { queue }] = [await requestOf(session, source, options), options]
        if (asked.width || asked.depth) {
          if (options.fresh) throw new UserError('A scaling study has no best point for --fresh to judge.')
          const request = parseOrExplain(scalingRequestSchema, asked, 'Bad sweep')
          const scaling = await session.finish(session.call('startScale', { ...request, queue }))
          return print(options, scalingJson(scaling), () => scalingText(scaling))
        }
        const request = parseOrExplain(sweepRequestSchema, asked, 'Bad sweep')
        const sweep = await session.finish(session.call('startSweep', { ...request, queue }))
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
