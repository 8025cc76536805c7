/** A report becomes a stored run. */
import { basename, extname } from 'node:path'
import type { Notebook, Run } from '#shared/api/runs'
import { resolveRound } from '#shared/contest/rounds'
import type { RoundChoice } from '#shared/contest/suite'
import type { Watcher } from '../../runtime/jobs'
import type { Services } from '../../runtime/services'
import { saveRun } from '../../store/runs'
import type { DatasetChoice } from '../datasets/load'
import { roundOfReport } from './audit'
import { readReport } from './formats'
import { identify, identifyByName } from './identify'
import { scoreOfReport } from './to-score'

interface SavedReport {
  fileName: string
  text: string
  round?: RoundChoice
  dataset?: DatasetChoice
}

export async function importReport(
  services: Services,
  { fileName, text, round: named, dataset, ...notebook }: SavedReport & Partial<Notebook>,
  watcher: Watcher,
): Promise<Run> {
  const report = readReport(text, fileName, named && resolveRound(named))
  const round = roundOfReport(report)
  const { label, subjects, notice } = report.isMerged
    ? await identifyByName(services, report, dataset, watcher)
    : await identify(services, report, round, watcher)
  const run = saveRun(services.store, {
    ...notebook,
    round,
    request: null,
    bill: null,
    fingerprint: null,
    name: notebook.name || basename(fileName, extname(fileName)).slice(0, 200),
    source: 'report',
    suiteLabel: label,
    backend: report.submission ? 'grader' : 'whest',
    score: scoreOfReport(report, round, subjects, notice),
    seconds: report.seconds,
  })
  services.emit({ type: 'runs' })
  return run
}
