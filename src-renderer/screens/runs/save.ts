import { experimentLimits } from '#shared/api/experiments'
import type { RunSummary } from '#shared/api/runs'
import { comparableWithFirst } from '#shared/contest/basis'
import { api } from '../../bridge'
import { csvOf } from '../../charts/csv'
import { saveAs } from '../../stores/files'
import { standingsOf } from '../../stores/standings'
import { reportHtml, reportLimits } from './report'
import { runsTable } from './table'

/** Why these runs cannot be compared, if they cannot. */
export function comparisonFault(runs: readonly RunSummary[]): string | null {
  if (runs.length < 2 || runs.length > experimentLimits.comparedRuns)
    return `Select 2 to ${experimentLimits.comparedRuns} runs.`
  return runs.some(({ roundLabel }) => roundLabel !== runs[0].roundLabel)
    ? 'Runs of different rounds cannot be ranked together.'
    : null
}

/** The baseline if it is among them, then the rest from the oldest. */
export function comparisonOrder(runs: readonly RunSummary[], baselineId: number | null): number[] {
  return runs.map(({ id }) => id).sort((a, b) => Number(b === baselineId) - Number(a === baselineId) || a - b)
}

export async function saveReport(chosen: readonly RunSummary[], baselineId: number | null): Promise<void> {
  const runs = chosen.toSorted((a, b) => a.id - b.id)
  const details = await Promise.all(runs.slice(-reportLimits.sections).map(({ id }) => api.getRun({ id })))
  const canPair = !comparisonFault(runs) && comparableWithFirst(details).length === runs.length
  const comparison = canPair ? await api.compare({ runIds: comparisonOrder(runs, baselineId) }) : null
  const standings = await Promise.all(
    [...new Set(runs.map(({ roundLabel }) => roundLabel))].map((label) => {
      const newest = runs.filter(({ roundLabel }) => roundLabel === label).reverse()
      return standingsOf({
        runs: newest.slice(0, reportLimits.rungs),
        others: newest.slice(0, experimentLimits.chartedRuns),
      })
    }),
  )
  await saveAs('html', {
    name: 'whetstone-report.html',
    content: reportHtml({ runs, details, comparison, standings }),
  })
}

export async function saveCsv(runs: readonly RunSummary[]): Promise<void> {
  await saveAs('csv', { name: 'whetstone-runs.csv', content: csvOf(runsTable(runs)) })
}
