/** A user's own estimator.py, scored by the official harness on our MLPs and truth. */
import { statSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import type { Conditions, Notebook, Run } from '#shared/api/runs'
import { whestRules } from '#shared/contest/official'
import { mlpKey } from '#shared/contest/seeds'
import { describeMlps } from '#shared/contest/suite'
import { UserError } from '#shared/errors'
import type { Watcher } from '../runtime/jobs'
import type { Services } from '../runtime/services'
import { resolveSuite, truthOf } from './suites'
import { getSummary, saveRun } from '../store/runs'
import { writeDataset } from '../interop/datasets/write'
import { estimatorFile } from '../interop/export/archive'
import { scoreOfReport } from '../interop/reports/to-score'
import { absolutePath } from '../files/user-paths'
import { requireHarness } from '../interop/harness/python'
import { Whest } from '../interop/harness/whest'

export async function runEstimator(
  services: Services,
  request: Conditions & Partial<Notebook> & { path: string },
  watcher: Watcher,
): Promise<Run> {
  const startedAt = performance.now()
  const { suite, repeats, name, parentId, hypothesis, note, mark } = request
  const path = absolutePath(request.path)
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) throw new UserError(`There is no file ${path}.`)
  if (repeats > 1 || request.firstDraw > 0)
    throw new UserError(
      'The harness runs an estimator.py once for each MLP, on its own seed. Leave out repeats and the first draw.',
    )
  if (parentId) getSummary(services.store, parentId)
  const harness = await requireHarness(services.home)
  const { round, members } = await resolveSuite(services, suite, watcher)
  const truths = await truthOf(services, members, request, watcher)
  const report = await Whest.use(harness, watcher, async (whest) => {
    const dataset = await writeDataset(services, join(whest.folder, 'dataset'), members, truths, watcher)
    return whest.run('--estimator', path, '--dataset', dataset, ...whestRules(round))
  })
  const subjects = members.map(({ mlp }, index) => ({ key: mlpKey(mlp), noise: truths[index] }))
  const run = saveRun(services.store, {
    ...{ parentId, hypothesis, note, mark, round, request: null, bill: null, fingerprint: null },
    name:
      name ||
      (basename(path) === estimatorFile ? `${basename(dirname(path))}/${estimatorFile}` : basename(path)),
    source: 'python',
    suiteLabel: describeMlps(suite.mlps),
    backend: 'whest',
    score: scoreOfReport(report, round, subjects),
    seconds: (performance.now() - startedAt) / 1000,
  })
  services.emit({ type: 'runs' })
  return run
}
