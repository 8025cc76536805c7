/** Scores a pipeline with each block bypassed and each switch flipped, one at a time, against the whole. */
import type { AblatedChange, Ablation, AblationRequest } from '#shared/api/studies'
import { describeBasis, onOneBasis } from '#shared/contest/basis'
import { pairInFamily } from '#shared/contest/family'
import type { Round } from '#shared/contest/rounds'
import { headlineOf, summarise } from '#shared/contest/score'
import type { Score } from '#shared/contest/score-types'
import { roundLabel } from '#shared/contest/suite'
import { UserError } from '#shared/errors'
import { changesOf, withChange, type Change } from '#shared/pipeline/changes'
import type { Watcher } from '../../runtime/jobs'
import type { Services } from '../../runtime/services'
import { openBench, type Bench } from '../runs'
import { keepStudy } from './keep'
import { scoreVariants, type Scored } from './variants'

interface Tried {
  change: Change
  score: Score
  fingerprint: string
}

function changesIn({ pipeline, only }: AblationRequest, bench: Bench): Change[] {
  const catalogue = bench.catalogueOf(pipeline)
  const all = changesOf(pipeline, (type) => catalogue.get(type)?.declaration)
  const blocks = [...new Set(all.map(({ block }) => block))]
  const stray = only?.find((id) => !blocks.includes(id))
  if (stray !== undefined)
    throw new UserError(`The output depends on no block "${stray}". It depends on: ${blocks.join(', ')}.`)
  return all.filter(({ block }) => only?.includes(block) ?? true)
}

/** `untried` changes are still to come. One that computes what another does, or that fails, takes no share of the 5%. */
function findings(
  round: Round,
  whole: Scored,
  tried: readonly Tried[],
  untried: number,
): Pick<Ablation, 'whole' | 'basis' | 'changes'> {
  const distinct = new Set(
    tried.filter(({ score }) => score.failedMlps === 0).map(({ fingerprint }) => fingerprint),
  )
  distinct.delete(whole.design.fingerprint)
  const { basis, sides } = onOneBasis([whole, ...tried].map(({ score }) => ({ name: '', score })))!
  const [before, ...after] = sides.map(({ mlps, score }) => headlineOf(summarise(round, mlps, score.random)))
  const changes = tried.map(({ change, score }, at): AblatedChange => ({
    change,
    ...pairInFamily(whole.score, score, distinct.size + untried),
    score: after[at],
    mseRatio:
      before.correctedMse > 0 && after[at].correctedMse > 0
        ? after[at].correctedMse / before.correctedMse
        : null,
    failure: score.mlps.find(({ failure }) => failure)?.failure!.message ?? null,
  }))
  return {
    whole: before,
    basis: describeBasis(basis),
    changes: changes.sort((a, b) => a.score.correctedScore - b.score.correctedScore),
  }
}

export async function ablate(
  services: Services,
  request: AblationRequest,
  watcher: Watcher<Ablation>,
): Promise<Ablation> {
  const { pipeline } = request
  const bench = await openBench(services, request, [pipeline], watcher)
  const changes = changesIn(request, bench)
  const tried: Tried[] = []
  const impossible: Ablation['impossible'] = []
  let whole: Scored | undefined
  const soFar = (): Ablation => ({
    ...{ id: null, request, impossible: [...impossible] },
    createdAt: new Date().toISOString(),
    roundLabel: roundLabel(bench.round),
    ...findings(bench.round, whole!, tried, changes.length - tried.length - impossible.length),
    notices: whole!.score.notices,
  })

  const pipelines = [pipeline, ...changes.map((change) => withChange(pipeline, change))]
  for await (const variants of scoreVariants(services, bench, pipelines, watcher)) {
    for (const variant of variants) {
      const change = changes[tried.length + impossible.length]
      if (!whole && typeof variant === 'string') throw new UserError(variant)
      if (typeof variant === 'string') impossible.push({ change, problem: variant })
      else if (whole) tried.push({ change, score: variant.score, fingerprint: variant.design.fingerprint })
      else whole = variant
    }
    watcher.partial?.(soFar)
  }
  return keepStudy(services, 'ablation', soFar(), bench, whole!.design)
}
