/** Whatever is done under a run's number starts here: with what that run computed, or not at all. */
import type { Run, RunPipeline, RunRequest } from '#shared/api/runs'
import { builtInBlocks } from '#shared/blocks/index'
import type { MlpScore } from '#shared/contest/score-types'
import { UserError } from '#shared/errors'
import { formatScientific } from '#shared/format'
import { pipelineSchema } from '#shared/pipeline/file'
import { withRound } from '#shared/pipeline/round'
import { mlpKey } from '#shared/contest/seeds'
import { describeMlps, firstMlpOf, isFromFiles } from '#shared/contest/suite'
import { isSensitive, mseAgrees } from '../interop/harness/readings'
import { catalogueFor, followingFiles } from '../own-blocks/recorded'
import { designOf, type Design } from '../runtime/design'
import { unwatched } from '../runtime/jobs'
import type { Services } from '../runtime/services'
import { getRun } from '../store/runs'
import { openBench } from './runs'
import { scoreAll } from './scoring'
import { resolveSuite } from './suites'

/** As it was stored, whether or not it can still be repeated. */
function storedRequest({ id, request, round }: Run): RunRequest {
  if (!request) throw new UserError(`Run ${id} was not made from a pipeline.`)
  return { ...request, pipeline: withRound(pipelineSchema.parse(request.pipeline), round) }
}

/** How far apart two truths may put one prediction's MSE. The run's own has often been refined since. */
function truthSlack(then: MlpScore, now: MlpScore): number {
  const [before, after] = [then, now].map(({ layerFloor }) => layerFloor?.at(-1) ?? 0)
  const { slope, constant } = then.uncertainty!
  return before === after ? 0 : Math.abs(before - after) + 4 * Math.sqrt(slope * then.drawMse[0] + constant)
}

/** A release may rearrange a built-in block and leave its estimate alone, or make it cheaper. The run's first MLP tells which. */
async function checkByReplay(
  services: Services,
  run: Run,
  request: RunRequest,
  design: Design,
): Promise<void> {
  await checkSameMlps(services, run)
  const first = { ...request, suite: firstMlpOf(request.suite), repeats: 1 }
  const bench = await openBench(services, first, [], unwatched)
  bench.evaluator.python.runId = run.id
  const [score] = await scoreAll(services, [design], { ...bench, urgent: true }, unwatched)
  const [then, now] = [run.score.mlps[0], score.mlps[0]]
  const isSame =
    mseAgrees(then.drawMse[0], now.drawMse[0], isSensitive(design.program), truthSlack(then, now)) &&
    now.multiplier < 1.01 * then.multiplier
  if (isSame) return
  const [before, after] = [then, now].map(({ drawMse, multiplier }) =>
    formatScientific(drawMse[0] * multiplier),
  )
  throw new UserError(
    `Its pipeline scored ${before} on ${then.name}, and scores ${after} in this version of Whetstone.`,
  )
}

/** The first release named stored weights by a shorter digest, which did not cover them. */
const uncheckableKey = /\/file\/\w{32}$/

/** Before anything is computed on a run's MLPs again. A file may have been saved over since. */
export async function checkSameMlps(services: Services, { id, request, score }: Run): Promise<void> {
  if (!request || !isFromFiles(request.suite.mlps)) return
  const { members } = await resolveSuite(services, request.suite, unwatched)
  const isSame = ({ key }: MlpScore, at: number): boolean =>
    key === mlpKey(members[at].mlp) || uncheckableKey.test(key)
  if (members.length !== score.mlps.length || !score.mlps.every(isSame))
    throw new UserError(
      `Run ${id} was on ${describeMlps(request.suite.mlps)}, which no longer holds the MLPs that it scored.`,
    )
}

/** The request that made a run, once it is known to compute the same again. */
export async function recordedRequest(services: Services, run: Run): Promise<RunRequest> {
  const request = storedRequest(run)
  const { pipeline } = request
  try {
    const design = designOf(pipeline, run.round, catalogueFor(services, pipeline))
    if (design.fingerprint === run.fingerprint) return request
    const unkept = pipeline.blocks.find(({ type }) => !builtInBlocks.has(type) && !pipeline.code?.[type])
    if (unkept)
      throw new UserError(
        `It kept no source for the block "${unkept.type}", and its fingerprint differs now, so that block or Whetstone has changed.`,
      )
    await checkByReplay(services, run, request, design)
    return request
  } catch (error) {
    if (!(error instanceof UserError)) throw error
    throw new UserError(`Run ${run.id} cannot be repeated. ${error.message}`)
  }
}

export async function pipelineOfRun(services: Services, id: number): Promise<RunPipeline> {
  const run = getRun(services.store, id)
  const pipeline = followingFiles(storedRequest(run).pipeline, services.home)
  try {
    await recordedRequest(services, run)
    return { pipeline, doubt: null }
  } catch (error) {
    if (!(error instanceof UserError)) throw error
    return { pipeline, doubt: error.message }
  }
}
