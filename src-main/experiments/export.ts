/** An export from start to end: the checklist, a trial on an MLP, the files, and the official harness's word. */
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { ExportPlan, ExportReport, ExportRequest } from '#shared/api/interop'
import type { RunRequest } from '#shared/api/runs'
import { nonFiniteFailure } from '#shared/contest/mlp-score'
import { firstMlpOf, roundLabel } from '#shared/contest/suite'
import { UserError } from '#shared/errors'
import { formatCount } from '#shared/format'
import { checkTrial, type CheckItem } from '#shared/meter/checklist'
import { archiveFile } from '../interop/export/archive'
import { archiveOf, planOf, submissionOf, type Submission } from '../interop/export/submission'
import { writeSubmission } from '../interop/export/write'
import { catalogueFor } from '../own-blocks/recorded'
import { designOf, type Design } from '../runtime/design'
import { predictAll } from '../runtime/evaluation/predict'
import { unwatched, type Watcher } from '../runtime/jobs'
import { pythonIn } from '../runtime/python/estimator'
import type { Services } from '../runtime/services'
import { getRun, listRuns } from '../store/runs'
import { openBench } from './runs'
import { resolveSuite } from './suites'

/** Stored runs of the same program. One failed MLP could decide a whole submission, unless it is a user's own. */
function trialOnRecord({ store }: Services, { fingerprint, round }: Design): CheckItem | undefined {
  const runs = listRuns(store).filter(
    (run) => run.fingerprint === fingerprint && run.roundLabel === roundLabel(round),
  )
  for (const { id } of runs.filter(({ failedMlps }) => failedMlps > 0)) {
    const { request, score } = getRun(store, id)
    const { name, failure } = score.mlps.find((mlp) => mlp.failure)!
    if (request!.suite.mlps.kind !== 'weights') return checkTrial(`${name} of run ${id}`, failure)
  }
  const sound = runs.find(({ failedMlps }) => failedMlps === 0)
  return sound && checkTrial(`${formatCount(sound.mlpCount, 'MLP')} of run ${sound.id}`, null)
}

/** It needs no truth. Undefined where it would take longer than `seconds`. */
async function trialNow(
  services: Services,
  request: RunRequest,
  design: Design,
  watcher: Watcher,
  seconds: number,
): Promise<CheckItem | undefined> {
  const { evaluator, members } = await openBench(
    services,
    { ...request, suite: firstMlpOf(request.suite) },
    [],
    watcher,
  )
  const [{ mlp, name }] = members
  const question = { design, mlp, draw: 0 }
  if (seconds < Infinity && (evaluator.wouldRunPython(question) || evaluator.secondsFor(question) > seconds))
    return undefined
  let item: CheckItem | undefined
  // With no job to follow, a user is waiting.
  const batch = { evaluator, designs: [design], mlps: [mlp], draws: [0], urgent: watcher === unwatched }
  await predictAll(services, batch, watcher, (outcome, _mlp, _design, [readings]) => {
    const [stray] = readings.flatMap(({ strays }) => Object.keys(strays))
    item = checkTrial(name, Array.isArray(outcome) ? nonFiniteFailure(outcome[0], mlp.width) : outcome)
    if (!stray) return
    const remedy = 'The export would not hold it. Name a folder that has all that the estimator needs.'
    item = { ...item, state: 'fail', reading: `reads ${stray}`, remedy }
  })
  return item
}

const fails = ({ checklist }: Submission): boolean => checklist.some(({ state }) => state === 'fail')

/** What already fails is not tried. */
async function tried(
  services: Services,
  request: RunRequest,
  watcher: Watcher,
  seconds = Infinity,
): Promise<Submission> {
  const { round } = await resolveSuite(services, firstMlpOf(request.suite), watcher)
  const catalogue = catalogueFor(services, request.pipeline)
  const design = designOf(request.pipeline, round, catalogue)
  const submission = submissionOf(design, catalogue)
  if (fails(submission)) return submission
  const recorded = trialOnRecord(services, design)
  // A Python estimator's trial also measures it.
  const isMeasuring = pythonIn(design.program).length > 0 && recorded?.state !== 'fail'
  const trial =
    recorded && !isMeasuring ? recorded : await trialNow(services, request, design, watcher, seconds)
  const billed = isMeasuring
    ? submissionOf(designOf(request.pipeline, round, catalogue), catalogue)
    : submission
  return trial ? { ...billed, checklist: [...billed.checklist, trial] } : billed
}

/** The longest trial that a plan, which follows every edit, waits for. */
const momentSeconds = 0.4

export async function planExport(services: Services, request: RunRequest): Promise<ExportPlan> {
  return planOf(await tried(services, request, unwatched, momentSeconds))
}

export async function packExport(services: Services, request: RunRequest): Promise<Uint8Array> {
  return archiveOf(await tried(services, request, unwatched))
}

export async function exportPipeline(
  services: Services,
  request: ExportRequest,
  watcher: Watcher,
): Promise<ExportReport> {
  const submission = await tried(services, request, watcher)
  const plan = planOf(submission)
  const { folder, overwrite } = request
  const exported = folder === undefined ? null : await writeSubmission(submission, folder, overwrite)
  if (!request.verify || exported?.state === 'edited') return { ...plan, exported, verification: null }
  const archive = exported ? await readFile(join(exported.folder, archiveFile)) : archiveOf(submission)
  try {
    const { verify } = await import('./verify')
    return { ...plan, exported, verification: await verify(services, request, submission, archive, watcher) }
  } catch (error) {
    if (!exported || !(error instanceof UserError)) throw error
    throw new UserError(`Wrote ${exported.folder}, but cannot verify it. ${error.message}`)
  }
}
