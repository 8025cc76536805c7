/** Scores a pipeline at several shapes, and fits how its error and its bill grow. */
import {
  dimensions,
  scaledMeasures,
  type Dimension,
  type ScaledMeasure,
  type Scaling,
  type ScalingCurve,
  type ScalingPoint,
  type ScalingRequest,
} from '#shared/api/studies'
import { correctedMseOf, correctedScoreOf } from '#shared/contest/mlp-score'
import { powerLaw } from '#shared/contest/power-law'
import { resolveRound, type Round, type Shape } from '#shared/contest/rounds'
import { flopsPerSample, headlineOf } from '#shared/contest/score'
import type { Notice, Score } from '#shared/contest/score-types'
import { mean } from '#shared/contest/statistics'
import { isFromFiles, roundLabel, type RoundChoice } from '#shared/contest/suite'
import { UserError } from '#shared/errors'
import { omissionOf } from '#shared/scaling-words'
import { designOf, type Design } from '../../runtime/design'
import type { Watcher } from '../../runtime/jobs'
import type { Services } from '../../runtime/services'
import { openBench, type Bench } from '../runs'
import { keepStudy } from './keep'
import { checkGrid, combinations, pipelineAt, scoreVariants, settingsAt } from './variants'

/**
 * The contest's own budgets go as width² × depth, which is the cost of a sample. A budget that the user gave is for
 * their shape, and a round's own is for its own.
 */
function roundAt(choice: RoundChoice, { width, depth }: Shape): Round {
  const [given, rules] = [resolveRound(choice), resolveRound({ round: choice.round })]
  const base = given.flopBudget === rules.flopBudget ? rules : given
  const area = (width / base.width) ** 2
  const flopBudget = Math.max(1, Math.round((base.flopBudget * area * depth) / base.depth))
  const round = resolveRound({ round: choice.round, width, depth, flopBudget })
  // Calls are as many at any width, and at a fixed price they would swamp a narrow network's budget.
  return { ...round, lambdaFlopsPerSecond: round.lambdaFlopsPerSecond * area }
}

/** Smallest first, so that the quick points come early. */
function roundsOf(request: ScalingRequest): Round[] {
  const own = resolveRound(request.suite.round)
  const lists = dimensions.map((name) => [...new Set(request[name] ?? [own[name]])].sort((a, b) => a - b))
  return combinations(lists).map(([width, depth]) => roundAt(request.suite.round, { width, depth }))
}

export function checkScaling(services: Services, request: ScalingRequest): void {
  const { width, depth, suite } = request
  if (!width && !depth) throw new UserError('Give some widths or some depths.')
  if (isFromFiles(suite.mlps))
    throw new UserError(
      'A dataset or a file of weights has one shape. Choose the MLPs by their seeds to vary it.',
    )
  checkGrid(services, request, (width?.length ?? 1) * (depth?.length ?? 1))
  roundsOf(request)
}

type Measures = Record<ScaledMeasure, number[]>

/** Each has a value for each MLP. */
function measuresOf({ mlps }: Score, round: Round): Measures {
  return {
    mse: mlps.map((mlp) => correctedMseOf(mlp)),
    score: mlps.map(correctedScoreOf),
    flops: mlps.map(({ flops }) => flops),
    sampling: mlps.map(
      ({ layerVariance, flops }) => layerVariance!.at(-1)! / Math.max(1, flops / flopsPerSample(round)),
    ),
  }
}

function curvesOver(
  over: Dimension,
  request: ScalingRequest,
  points: readonly ScalingPoint[],
  measures: readonly (Measures | null)[],
): ScalingCurve[] {
  const others = dimensions.filter((name) => name !== over && request[name])
  const groups = new Map<string, number[]>()
  for (const [index, point] of points.entries()) {
    const name = [
      ...others.map((other) => `${other}=${point[other]}`),
      ...settingsAt(request.axes, point.values),
    ].join(', ')
    groups.set(name, [...(groups.get(name) ?? []), index])
  }
  return [...groups].map(([name, indices]) => {
    const usable = indices.filter((index) => measures[index])
    const laws = scaledMeasures.map(
      (measure) =>
        [
          measure,
          powerLaw(usable.map((index) => ({ size: points[index][over], values: measures[index]![measure] }))),
        ] as const,
    )
    return {
      ...{ over, name, points: indices },
      leftOut: indices.filter((index) => !measures[index]),
      laws: usable.length > 1 ? (Object.fromEntries(laws) as ScalingCurve['laws']) : null,
    }
  })
}

export async function scale(
  services: Services,
  request: ScalingRequest,
  watcher: Watcher<Scaling>,
): Promise<Scaling> {
  const rounds = roundsOf(request)
  const grid = combinations(request.axes.map(({ values }) => [...new Set(values)]))
  const pipelines = grid.map((values) => pipelineAt(request, values))
  const [points, measures]: [ScalingPoint[], (Measures | null)[]] = [[], []]
  const notices = new Map<Notice['kind'], Notice>()
  const varied = dimensions.filter((name) => new Set(request[name]).size > 1)
  const soFar = (): Scaling => ({
    ...{ id: null, request, points: [...points], notices: [...notices.values()] },
    createdAt: new Date().toISOString(),
    roundLabel: roundLabel(resolveRound(request.suite.round)),
    curves: varied.flatMap((over) => curvesOver(over, request, points, measures)),
  })

  // One bench's blocks serve every shape, though a file be saved meanwhile.
  const first = await openBench(services, request, [], watcher)
  let valid: Design | undefined
  for (const [place, round] of rounds.entries()) {
    const { width, depth, flopBudget } = round
    const shape = `${width}×${depth}`
    const suite = { ...request.suite, round: { ...request.suite.round, width, depth, flopBudget } }
    const bench: Bench = {
      ...(await openBench(services, { ...request, suite }, [], watcher)),
      design: (pipeline) => designOf(pipeline, round, first.catalogueOf(pipeline)),
    }
    const progress: Watcher['progress'] = ({ fraction, label }) =>
      watcher.progress({ fraction: (place + (fraction ?? 0)) / rounds.length, label: `${shape}: ${label}` })
    for await (const variants of scoreVariants(services, bench, pipelines, {
      signal: watcher.signal,
      progress,
    })) {
      for (const variant of variants) {
        const point = { width, depth, flopBudget, values: grid[points.length % grid.length] }
        if (typeof variant === 'string') {
          points.push({ ...point, score: null, flops: null, samplingMse: null, problem: variant })
          measures.push(null)
          continue
        }
        const { score } = variant
        const measured = measuresOf(score, round)
        valid = variant.design
        points.push({
          ...point,
          score: headlineOf(score),
          flops: mean(measured.flops),
          samplingMse: mean(measured.sampling),
          problem: null,
        })
        measures.push(omissionOf(points.at(-1)!) ? null : measured)
        for (const { kind, message } of score.notices)
          if (!notices.has(kind) && kind !== 'truth-reused' && kind !== 'one-draw')
            notices.set(kind, { kind, message: `At ${shape}: ${message}` })
      }
      watcher.partial?.(soFar)
    }
  }
  if (!valid) throw new UserError(points[0].problem!)
  return keepStudy(services, 'scaling', soFar(), first, valid)
}
