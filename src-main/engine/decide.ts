/** Runs two pipelines until one is clearly ahead, each time doubling whatever shrinks the interval most for the time. */
import { setMaxListeners } from 'node:events'
import type { DecideRequest, Decision } from '#shared/api/experiments'
import type { Conditions } from '#shared/api/runs'
import { miniSeeds } from '#shared/contest/mini'
import { correctedScoreOf } from '#shared/contest/mlp-score'
import { pair } from '#shared/contest/pairing'
import { drawVariance, truthVariance } from '#shared/contest/score-interval'
import type { Score } from '#shared/contest/score-types'
import { parseSeed } from '#shared/contest/seeds'
import { studentQuantile, sum, varianceOfMean } from '#shared/contest/statistics'
import { suiteLimits, type MlpChoice } from '#shared/contest/suite'
import { truthLimits } from '#shared/contest/truth'
import { scoreAll } from './evaluation/scoring'
import type { Watcher } from './jobs'
import { keepRun, openBench, type Bench } from './runs'
import type { Services } from './services'
import { resolveSuite, secondsToBake } from './suites'

type Added = Decision['looks'][number]['added']

interface Step {
  added: Added
  conditions: Conditions
}

/** These sum to 5% over any number of looks, so stopping at the first clear one keeps that error rate. */
export function alphaOfLook(look: number): number {
  return 0.05 / (look * (look + 1))
}

function withCount(mlps: MlpChoice, count: number): MlpChoice {
  if (mlps.kind !== 'list') return { ...mlps, count }
  const counted = Array.from({ length: count }, (_, index) => String(index))
  return {
    kind: 'list',
    seeds: [...new Set([...mlps.seeds.map(parseSeed), ...miniSeeds, ...counted])].slice(0, count),
  }
}

/** For each thing that could be doubled, the share of the interval's squared width that it would remove. */
function gains(scores: Score[]): Record<Exclude<Added, 'start'>, number> {
  const [baseline, challenger] = scores.map(({ mlps }) => mlps.map(correctedScoreOf))
  const count = baseline.length
  if (count < 3) return { mlps: 1, repeats: 0, truth: 0 }
  const total = varianceOfMean(challenger.map((score, index) => score - baseline[index]))
  const halfOf = (variance: number): number => Math.min(1, variance / total) / 2
  return {
    mlps: 1 - (studentQuantile(2 * count - 1) / studentQuantile(count - 1)) ** 2 / 2,
    repeats: halfOf(sum(scores.map(({ mlps, random }) => drawVariance(mlps, random).variance))),
    truth: halfOf(sum(scores.map(({ mlps }) => truthVariance(mlps)))),
  }
}

function possibleSteps({ conditions, members }: Bench, scores: Score[], mostMlps: number): Step[] {
  const { suite, repeats, truth } = conditions
  const count = Math.min(mostMlps, Math.max(4, 2 * members.length))
  const noiseFloor = scores[0].noiseFloor / 2
  const steps: (Step | false)[] = [
    count > members.length && {
      added: 'mlps',
      conditions: { ...conditions, suite: { ...suite, mlps: withCount(suite.mlps, count) } },
    },
    2 * repeats <= suiteLimits.repeats && {
      added: 'repeats',
      conditions: { ...conditions, repeats: 2 * repeats },
    },
    truth.kind === 'fast' &&
      noiseFloor >= truthLimits.lowestNoiseFloor && {
        added: 'truth',
        conditions: { ...conditions, truth: { kind: 'fast', noiseFloor } },
      },
  ]
  return steps.filter((step) => step !== false)
}

export async function decide(
  services: Services,
  request: DecideRequest,
  watcher: Watcher<Decision>,
): Promise<Decision> {
  const startedAt = performance.now()
  const elapsed = (): number => (performance.now() - startedAt) / 1000
  const pipelines = [request.baseline, request.challenger]
  const [name, otherName] = pipelines.map((pipeline) => pipeline.name)
  const names = [name, otherName === name ? `${name.slice(0, 190)} (changed)` : otherName]
  const { suite } = request
  const mostMlps =
    suite.mlps.kind === 'dataset'
      ? (await resolveSuite(services, { ...suite, mlps: { ...suite.mlps, count: undefined } }, watcher))
          .members.length
      : suiteLimits.mlps
  const looks: Decision['looks'] = []
  const watch = (signal: AbortSignal): Watcher => ({
    signal,
    progress: ({ label }) =>
      watcher.progress({
        fraction: Math.min(1, elapsed() / request.seconds),
        label: `Look ${looks.length + 1}: ${label}`,
      }),
  })

  async function look(
    { added, conditions }: Step,
    signal: AbortSignal,
  ): Promise<{ bench: Bench; scores: Score[]; decision: Decision }> {
    const bench = await openBench(services, conditions, pipelines, watch(signal))
    const scores = await scoreAll(services, pipelines.map(bench.design), bench, watch(signal))
    const [baseline, challenger] = scores.map((score, side) => ({ name: names[side], score }))
    const pairing = pair(baseline, challenger, alphaOfLook(looks.length + 1))!
    const { ratio, interval } = pairing
    const size = {
      mlpCount: bench.members.length,
      repeats: conditions.repeats,
      noiseFloor: scores[0].noiseFloor,
    }
    looks.push({ added, ...size, seconds: elapsed(), ratio, interval })
    const decision = { looks: [...looks], pairing, runIds: null }
    watcher.partial?.(() => decision)
    return { bench, scores, decision }
  }

  async function secondsOf({ conditions }: Step, signal: AbortSignal): Promise<number> {
    const { members, evaluator, design } = await openBench(services, conditions, [], watch(signal))
    // The last MLP and the last draw are new wherever any are, and half of all the work is then new too.
    const newest = { mlp: members.at(-1)!.mlp, draw: conditions.firstDraw + conditions.repeats - 1 }
    const predicting = pipelines.map(design).map((one) => {
      const seconds = evaluator.secondsFor({ ...newest, design: one, node: one.program.output })
      return (seconds * members.length * (one.random ? conditions.repeats : 1)) / 2 / services.runner.size
    })
    return 0.05 + sum(predicting) + (await secondsToBake(services, members, conditions, signal))
  }

  async function bestStep(bench: Bench, scores: Score[], signal: AbortSignal): Promise<Step | undefined> {
    const gain = gains(scores)
    let best: { step: Step; rate: number } | undefined
    for (const step of possibleSteps(bench, scores, mostMlps)) {
      const share = gain[step.added as keyof typeof gain]
      // Every look spends some of the error rate, so a step that changes little is a loss even when free.
      if (!(share >= 0.1)) continue
      const seconds = await secondsOf(step, signal)
      if (elapsed() + seconds <= request.seconds && share / seconds > (best?.rate ?? 0))
        best = { step, rate: share / seconds }
    }
    return best?.step
  }

  const deadline = AbortSignal.timeout(Math.ceil(request.seconds * 1000))
  const timed = AbortSignal.any([watcher.signal, deadline])
  setMaxListeners(0, timed)
  let latest = await look({ added: 'start', conditions: request }, watcher.signal)
  try {
    while (['too-close', 'unresolved'].includes(latest.decision.pairing.outcome)) {
      const step = await bestStep(latest.bench, latest.scores, timed)
      if (!step) break
      latest = await look(step, timed)
    }
  } catch (error) {
    if (watcher.signal.aborted || !deadline.aborted) throw error
  }

  const { bench, scores, decision } = latest
  const keep = (side: number, parentId?: number): number =>
    keepRun(services, { ...bench, startedAt }, bench.design(pipelines[side]), scores[side], {
      parentId,
      name: names[side],
      note: parentId ? `Run until decided: ${decision.pairing.verdict}` : '',
    }).id
  return services.store.transaction(() => {
    const baselineId = keep(0)
    return { ...decision, runIds: [baselineId, keep(1, baselineId)] }
  })
}
