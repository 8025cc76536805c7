/** Runs two pipelines until one is clearly ahead, or the time is up, and stores both. */
import { setMaxListeners } from 'node:events'
import type { DecideRequest, Decision } from '#shared/api/experiments'
import type { Conditions } from '#shared/api/runs'
import type { Score } from '#shared/contest/score-types'
import { sum } from '#shared/contest/statistics'
import { isFromFiles, suiteLimits, type Suite } from '#shared/contest/suite'
import { nameBeside } from '#shared/contest/verdict'
import { scoreAll } from './scoring'
import type { Watcher } from '../runtime/jobs'
import { keepRun, openBench, type Bench } from './runs'
import type { Services } from '../runtime/services'
import { looksAt, type Evidence, type Look } from './stopping-rule'
import { resolveSuite, secondsToBake } from './suites'

interface Scored {
  name: string
  score: Score
  bench: Bench
}

async function mostMlpsOf(services: Services, suite: Suite, watcher: Watcher): Promise<number> {
  if (!isFromFiles(suite.mlps)) return suiteLimits.mlps
  const whole = { ...suite, mlps: { ...suite.mlps, count: undefined } }
  return (await resolveSuite(services, whole, watcher)).members.length
}

export async function decide(
  services: Services,
  request: DecideRequest,
  watcher: Watcher<Decision>,
): Promise<Decision> {
  const startedAt = performance.now()
  const elapsed = (): number => (performance.now() - startedAt) / 1000
  const pipelines = [request.baseline, request.challenger]
  const names = [request.baseline.name, nameBeside(request.challenger.name, request.baseline.name)]
  const deadline = AbortSignal.timeout(Math.ceil(request.seconds * 1000))
  const timed = AbortSignal.any([watcher.signal, deadline])
  setMaxListeners(0, timed)
  const looks: Decision['looks'] = []
  const watch = (): Watcher => ({
    // The first look always ends, so that there is something to report.
    signal: looks.length === 0 ? watcher.signal : timed,
    progress: ({ label }) =>
      watcher.progress({
        fraction: Math.min(1, elapsed() / request.seconds),
        label: `Look ${looks.length + 1}: ${label}`,
      }),
  })

  // Traced once, so that saving an own block changes no later look.
  const designs = pipelines.map((await openBench(services, request, [], watcher)).design)

  async function score(conditions: Conditions): Promise<Scored[]> {
    const bench = await openBench(services, conditions, [], watch())
    const scores = await scoreAll(services, designs, bench, watch())
    return scores.map((score, side) => ({ name: names[side], score, bench }))
  }

  async function secondsFor(conditions: Conditions): Promise<number> {
    const { members, evaluator } = await openBench(services, conditions, [], watch())
    // The last MLP and the last draw are new wherever any are, and half of all the work is then new too.
    const newest = { mlp: members.at(-1)!.mlp, draw: conditions.firstDraw + conditions.repeats - 1 }
    const predicting = designs.map((one, side) => {
      const seconds = evaluator.secondsFor({ ...newest, design: one })
      const isRandom = one.random || latest.sides[side].score.random
      return (seconds * members.length * (isRandom ? conditions.repeats : 1)) / 2 / services.runner.size
    })
    return 0.05 + sum(predicting) + (await secondsToBake(services, members, conditions, timed))
  }

  const evidence: Evidence<Scored> = {
    ...{ score, secondsFor },
    mostMlps: await mostMlpsOf(services, request.suite, watcher),
    secondsLeft: () => request.seconds - elapsed(),
  }
  let latest!: Look<Scored>
  try {
    for await (latest of looksAt(evidence, request)) {
      const { added, conditions, sides, pairing } = latest
      const { mlps, noiseFloor } = sides[0].score
      const size = { mlpCount: mlps.length, repeats: conditions.repeats, noiseFloor }
      looks.push({ added, ...size, seconds: elapsed(), ratio: pairing.ratio, interval: pairing.interval })
      watcher.partial?.(() => ({ looks: [...looks], pairing, runIds: null }))
    }
  } catch (error) {
    if (watcher.signal.aborted || !deadline.aborted || looks.length === 0) throw error
  }

  const { sides, pairing } = latest
  const keep = (side: number, parentId?: number): number => {
    const { name, score, bench } = sides[side]
    const note = parentId ? `Run until decided: ${pairing.verdict}` : ''
    return keepRun(services, { ...bench, startedAt }, designs[side], score, {
      parentId,
      name,
      note,
    }).id
  }
  return services.store.transaction(() => {
    const baselineId = keep(0)
    return { looks, pairing, runIds: [baselineId, keep(1, baselineId)] }
  })
}
