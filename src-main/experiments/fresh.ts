/** Numbers that were chosen on some MLPs are judged on others. */
import type { FreshRequest } from '#shared/api/experiments'
import { fewestFreshMlps } from '#shared/contest/basis'
import { miniSeeds } from '#shared/contest/mini'
import type { Round } from '#shared/contest/rounds'
import { rootMlp, suiteMlps, type Mlp } from '#shared/contest/seeds'
import { defaultMlps, defaultSeed, suiteLimits, type RoundChoice, type Suite } from '#shared/contest/suite'
import { UserError } from '#shared/errors'
import type { Pipeline } from '#shared/pipeline/file'
import { wasFittedOn } from '#shared/pipeline/fit-records'
import type { Watcher } from '../runtime/jobs'
import type { Services } from '../runtime/services'
import { getRun } from '../store/runs'
import { checkOneRound } from './compare'
import { recordedRequest } from './record'
import { keepRun, openBench } from './runs'
import { scoreAll } from './scoring'
import { resolveSuite } from './suites'

/** The choice that gives `round` with any MLPs, where a dataset may have set its shape. */
export function withShapeOf(choice: RoundChoice, { name, width, depth }: Round): RoundChoice {
  return { ...choice, width, depth, ...(name !== 'custom' && { round: name }) }
}

/**
 * MLPs that chose none of the pipelines' numbers. After a user's own networks, they are the next in those files.
 * Otherwise they are the first of the default suite, since their truth is the likeliest to be at hand.
 */
export async function freshSuite(
  services: Services,
  { round: choice, mlps }: Suite,
  { round, pipelines, wanted }: { round: Round; pipelines: readonly Pipeline[]; wanted: number },
  watcher: Watcher,
): Promise<Suite> {
  const count = Math.max(fewestFreshMlps, wanted)
  const tests = pipelines.map(wasFittedOn)
  const isFresh = (mlp: Mlp): boolean => !tests.some((wasSeen) => wasSeen(mlp))
  const own = withShapeOf(choice, round)
  if (mlps.kind === 'weights') {
    const all = { kind: mlps.kind, files: mlps.files }
    const { members } = await resolveSuite(services, { round: own, mlps: all }, watcher)
    const skip = members.findLastIndex(({ mlp }) => !isFresh(mlp)) + 1
    const left = members.length - skip
    if (left >= fewestFreshMlps) return { round: own, mlps: { ...all, skip, count: Math.min(count, left) } }
    const message = `The fresh MLPs are random ones, and may be unlike your networks. To be judged on your own, leave the last ${fewestFreshMlps} or more of them out of the fit or sweep.`
    services.emit({ type: 'notice', message })
  }
  const seeds =
    defaultMlps(own).kind === 'list' ? miniSeeds.filter((seed) => isFresh(rootMlp(round, seed))) : []
  if (seeds.length >= count) return { round: own, mlps: { kind: 'list', seeds: seeds.slice(0, count) } }
  for (let skip = 0; skip + count <= suiteLimits.mlps;) {
    const lastSeen = suiteMlps(round, defaultSeed, skip + count).findLastIndex((mlp) => !isFresh(mlp))
    if (lastSeen < skip) return { round: own, mlps: { kind: 'seed', seed: defaultSeed, count, skip } }
    skip = lastSeen + 1
  }
  throw new UserError(`Seed ${defaultSeed} has no ${count} fresh MLPs in a row. Score on another seed.`)
}

/** Three MLPs settle little, and after the default three, truth ships for five more in every round. */
const usualFewest = 5

/** Scores each contender on the same fresh MLPs, under the first run's other conditions, and stores the runs. */
export async function runOnFreshMlps(
  services: Services,
  { contenders, count }: FreshRequest,
  watcher: Watcher,
): Promise<{ runIds: number[] }> {
  const given = contenders.map((each) => (typeof each === 'number' ? getRun(services.store, each) : each))
  const runs = given.filter((each) => 'id' in each)
  checkOneRound(runs)
  const requests = await Promise.all(runs.map((run) => recordedRequest(services, run)))
  const pipelines = given.map((each) => ('id' in each ? requests[runs.indexOf(each)].pipeline : each))
  const [{ round, mlpCount }, request] = [runs[0], requests[0]]
  const suite = await freshSuite(
    services,
    request.suite,
    { round, pipelines, wanted: count ?? Math.max(usualFewest, mlpCount) },
    watcher,
  )
  const repeats = Math.max(...requests.map((each) => each.repeats))
  const bench = await openBench(services, { ...request, suite, repeats }, pipelines, watcher)
  const designs = pipelines.map(bench.design)
  const scores = await scoreAll(services, designs, bench, {
    signal: watcher.signal,
    progress: watcher.progress,
  })
  const runIds = services.store.transaction(() =>
    given.map((each, at) => {
      const parentId = 'id' in each ? each.id : null
      return keepRun(services, bench, designs[at], scores[at], {
        name: each.name,
        parentId,
        note: 'Scored on fresh MLPs.',
      }).id
    }),
  )
  return { runIds }
}
