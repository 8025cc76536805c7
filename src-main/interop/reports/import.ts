/** A report becomes a stored run. */
import { basename, extname } from 'node:path'
import type { Notebook, Run } from '#shared/api/runs'
import type { Watcher } from '../../runtime/jobs'
import type { Services } from '../../runtime/services'
import { saveRun } from '../../store/runs'
import { roundOfReport } from './audit'
import { readReport } from './formats'
import { identify } from './identify'
import { scoreOfReport } from './to-score'

interface SavedReport {
  fileName: string
  text: string
}

export async function importReport(
  services: Services,
  { fileName, text, ...notebook }: SavedReport & Partial<Notebook>,
  watcher: Watcher,
): Promise<Run> {
  const report = readReport(text, fileName)
  const round = roundOfReport(report)
  const { label, subjects, notice } = await identify(services, report, round, watcher)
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
