/** The lineage of some runs: each a row at its score, hanging from the run that it tried to improve. */
import type { BriefPairing, Standings } from '#shared/api/experiments'
import type { RunSummary } from '#shared/api/runs'
import { describeBasis } from '#shared/contest/basis'
import { formatRatio, formatScientific } from '#shared/format'
import type { Figure, Mark, Point, Style } from '../figure'
import { runStyle } from '../palette'
import { logScale, nameScale } from '../scales'
import { endsOf, runLabel, runTip } from './parts'

/** A run's ancestors and all their descendants in its round. */
export function familyOf(run: RunSummary, all: readonly RunSummary[]): RunSummary[] {
  const relatives = new Map<number, RunSummary[]>()
  const byId = new Map(
    all.filter(({ roundLabel }) => roundLabel === run.roundLabel).map((other) => [other.id, other]),
  )
  const relate = (from: RunSummary, to: RunSummary): unknown =>
    relatives.get(from.id)?.push(to) ?? relatives.set(from.id, [to])
  for (const child of byId.values()) {
    const parent = byId.get(child.parentId ?? 0)
    if (!parent) continue
    relate(child, parent)
    relate(parent, child)
  }
  const family = new Set([byId.get(run.id) ?? run])
  for (const member of family) relatives.get(member.id)?.forEach((relative) => family.add(relative))
  return [...family]
}

/** The `most` of `runs` that were made nearest in time to `run`, oldest first. */
export function nearest(run: RunSummary, runs: readonly RunSummary[], most: number): RunSummary[] {
  const distance = ({ id }: RunSummary): number => Math.abs(id - run.id)
  return runs
    .toSorted((a, b) => distance(a) - distance(b))
    .slice(0, most)
    .sort((a, b) => a.id - b.id)
}

function gainOf({ ratio, outcome }: BriefPairing): string {
  return ['better', 'worse', 'same'].includes(outcome) ? formatRatio(ratio) : 'no verdict'
}

export function ladder({ basis, runs: given }: Pick<Standings, 'basis' | 'runs'>): Figure {
  const runs = given.toSorted((a, b) => a.id - b.id)
  const rowOf = new Map(runs.map(({ id }, row) => [id, row]))
  const ends = runs.flatMap((run) => {
    const [low, high] = endsOf(run)
    return [run.correctedScore, high, Math.max(low, run.correctedScore / 10)]
  })
  const { min, max } = logScale('', ends)
  // The scores are written in a column of their own, at the right.
  const x = logScale('Score (lower is better)', [...ends, max * (max / min) ** 0.06])
  const placeOf = (row: number): Point => [Math.max(x.min, runs[row].correctedScore), row]
  const links = runs.flatMap(({ parentId }, row): [Point, Point][] => {
    const parent = rowOf.get(parentId ?? 0)
    if (parent === undefined) return []
    const elbow: Point = [placeOf(parent)[0], row]
    return [
      [placeOf(parent), elbow],
      [elbow, placeOf(row)],
    ]
  })
  const rungs = runs.flatMap(({ id, mark, interval, correctedScore }, row): Mark[] => {
    const { ink, glyph } = runStyle(id)
    const at = placeOf(row)
    return [
      {
        kind: 'segments',
        segments: interval
          ? [
              [
                [interval[0], row],
                [interval[1], row],
              ],
            ]
          : [],
        ink,
        size: 5,
        opacity: 0.35,
        runId: id,
      },
      {
        kind: 'dots',
        points: [at],
        ink,
        runId: id,
        size: 10,
        glyph: mark === 'killed' ? 'cross' : glyph,
        hollow: !mark,
      },
      {
        kind: 'labels',
        labels: [{ at: [x.max, row], text: formatScientific(correctedScore), side: 'left' }],
        ink: 'text',
        runId: id,
      },
    ]
  })
  const key = (legend: string, style: Partial<Style>): Mark => ({
    kind: 'dots',
    points: [],
    ink: 'muted',
    legend,
    ...style,
  })
  return {
    title: 'Ladder',
    caption: `Each run hangs from the run that it tried to improve. A step to the left is a gain. ${describeBasis(basis)}`,
    x,
    y: nameScale(runs.map(runLabel)),
    marks: [
      key('Kept', {}),
      key('Killed', { glyph: 'cross' }),
      key('Unmarked', { hollow: true }),
      { kind: 'boxes', corners: [], ink: 'muted', opacity: 0.35, legend: '95% interval' },
      { kind: 'segments', segments: links, ink: 'rule', size: 1.2, legend: 'From its parent' },
      ...rungs,
    ],
    targets: runs.map((run, row) => {
      const tip = runTip(run)
      if (run.toParent) tip.rows.push({ label: `Against #${run.parentId}`, value: gainOf(run.toParent) })
      return { at: placeOf(row), tip, runId: run.id }
    }),
    table: () => ({
      columns: ['Run', 'Name', 'Parent', 'Score', 'Interval from', 'Interval to', 'Mark', 'Hypothesis'],
      rows: runs.map((run) => [
        run.id,
        run.name,
        run.parentId,
        run.correctedScore,
        ...(run.interval ?? [null, null]),
        run.mark,
        run.hypothesis,
      ]),
    }),
  }
}
