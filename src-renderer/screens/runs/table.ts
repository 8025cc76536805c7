/** Which runs the table shows, in which order and with which columns. */
import type { RunSummary } from '#shared/api/runs'
import type { Table } from '../../charts/figure'

interface Column {
  title: string
  /** In pixels. A number's column fits its longest form, so no exponent is ever cut off. */
  width: number
  isNumber?: boolean
  sortBy?: (run: RunSummary) => number | string
  /** Its values mean something only within one round. */
  ranks?: boolean
}

export const columns = {
  name: { title: 'Run', width: 180, sortBy: (run) => run.name },
  mark: { title: 'Mark', width: 80, sortBy: (run) => run.mark ?? 'unmarked' },
  score: { title: 'Score', width: 88, isNumber: true, sortBy: (run) => run.correctedScore, ranks: true },
  interval: { title: '95% interval', width: 158, isNumber: true },
  ratio: { title: 'Against baseline', width: 214 },
  mse: { title: 'MSE', width: 88, isNumber: true, sortBy: (run) => run.correctedMse, ranks: true },
  utilization: { title: 'C/B', width: 72, isNumber: true, sortBy: (run) => run.utilization, ranks: true },
  layers: { title: 'By layer', width: 80 },
  round: { title: 'Round', width: 130, sortBy: (run) => run.roundLabel },
  mlps: { title: 'MLPs', width: 130, sortBy: (run) => run.mlpCount },
  official: { title: 'Official', width: 88, isNumber: true, sortBy: (run) => run.officialScore, ranks: true },
  hypothesis: { title: 'Hypothesis', width: 260, sortBy: (run) => run.hypothesis },
  backend: { title: 'Back end', width: 90, sortBy: (run) => run.backend },
  created: { title: 'When', width: 130, sortBy: (run) => run.id },
} satisfies Record<string, Column>
export type ColumnId = keyof typeof columns

export const columnOf = (id: ColumnId): Column => columns[id]
export const columnIds = Object.keys(columns) as ColumnId[]

export interface View {
  sort: ColumnId
  descending: boolean
  hidden: ColumnId[]
  /** Empty for all. */
  round: string
  mark: 'all' | 'kept' | 'killed' | 'unmarked'
}

export const firstView: View = {
  sort: 'created',
  descending: true,
  hidden: ['mse', 'round', 'official', 'hypothesis', 'backend'],
  round: '',
  mark: 'all',
}

const collator = new Intl.Collator(undefined, { numeric: true })
const compare = (a: number | string, b: number | string): number =>
  typeof a === 'number' ? a - Number(b) : collator.compare(a, String(b))

function matches(run: RunSummary, words: string[]): boolean {
  const text = `#${run.id} ${run.name} ${run.hypothesis} ${run.note} ${run.suiteLabel}`.toLowerCase()
  return words.every((word) => text.includes(word))
}

/** The baseline comes first whatever the sort or the filter. A ranking never mixes rounds. */
export function arrange(
  all: readonly RunSummary[],
  view: View,
  search: string,
  baseline?: RunSummary,
): RunSummary[] {
  const words = search.toLowerCase().split(/\s+/).filter(Boolean)
  const { sortBy = columns.created.sortBy, ranks } = columnOf(view.sort)
  const sign = view.descending ? -1 : 1
  const rows = all
    .filter((run) => run.id !== baseline?.id && (!view.round || run.roundLabel === view.round))
    .filter((run) => (view.mark === 'all' || view.mark === (run.mark ?? 'unmarked')) && matches(run, words))
    .sort(
      (a, b) =>
        (ranks ? compare(a.roundLabel, b.roundLabel) : 0) ||
        sign * compare(sortBy(a), sortBy(b)) ||
        b.id - a.id,
    )
  return baseline ? [baseline, ...rows] : rows
}

/** The round is always shown where rounds differ, and a ratio only where there is a baseline. */
export function shownColumns(
  { hidden }: View,
  rows: readonly RunSummary[],
  hasBaseline: boolean,
): ColumnId[] {
  const isMixed = rows.some(({ roundLabel }) => roundLabel !== rows[0].roundLabel)
  const shown = columnIds.filter((id) => !hidden.includes(id) && (id !== 'ratio' || hasBaseline))
  return isMixed ? ['name', 'round', ...shown.filter((id) => id !== 'name' && id !== 'round')] : shown
}

export function runsTable(runs: readonly RunSummary[]): Table {
  const fields = {
    run_id: (run) => run.id,
    name: (run) => run.name,
    parent_id: (run) => run.parentId,
    mark: (run) => run.mark,
    round: (run) => run.roundLabel,
    suite: (run) => run.suiteLabel,
    n_mlps: (run) => run.mlpCount,
    repeats: (run) => run.repeats,
    corrected_score: (run) => run.correctedScore,
    interval_from: (run) => run.interval?.[0] ?? null,
    interval_to: (run) => run.interval?.[1] ?? null,
    corrected_mse: (run) => run.correctedMse,
    adjusted_final_layer_score: (run) => run.officialScore,
    final_layer_mse: (run) => run.officialMse,
    noise_floor: (run) => run.noiseFloor,
    compute_utilization: (run) => run.utilization,
    failed_mlps: (run) => run.failedMlps,
    fitted_on_these_mlps: (run) => run.fitted,
    backend: (run) => run.backend,
    created_at: (run) => run.createdAt,
    hypothesis: (run) => run.hypothesis,
    note: (run) => run.note,
  } satisfies Record<string, (run: RunSummary) => unknown>
  return {
    columns: Object.keys(fields),
    rows: runs.map((run) => Object.values(fields).map((read) => read(run))),
  }
}
