/** One score over another, on a log axis around 1. */
import type { Decision } from '#shared/api/experiments'
import { outcomeWords, type VariantPairing } from '#shared/contest/family'
import type { Pairing } from '#shared/contest/pairing'
import type { RunSummary } from '#shared/api/runs'
import type { Interval } from '#shared/contest/score-types'
import {
  formatCount,
  formatFactor,
  formatInteger,
  formatInterval,
  formatNumber,
  formatRatio,
  formatScientific,
  formatSeconds,
} from '#shared/format'
import type { Figure, Mark, Point, Style, Target, Tip } from '../figure'
import { runStyle } from '../palette'
import { logScale, nameScale, type Scale } from '../scales'
import { note, runLabel, verticalRule } from './parts'

type Ratio = Pick<Pairing, 'ratio' | 'interval'>

const UNDECIDED: Partial<Record<Pairing['outcome'], string>> = {
  'too-close': 'no clear difference',
  unresolved: 'no clear difference',
  failed: 'no verdict',
  fitted: 'no verdict',
  disputed: 'no verdict',
}

export function ratioScale(title: string, ratios: readonly Ratio[], more: number[] = []): Scale {
  const values = [1, ...more, ...ratios.flatMap(({ ratio, interval }) => [ratio ?? 1, ...(interval ?? [])])]
  const reach = Math.max(...values) / Math.min(...values.filter((value) => value > 0))
  return logScale(title, [...values, reach ** 0.1, reach ** -0.1], (value) => `${formatNumber(value)}×`)
}

function evenLine(y: Scale): Mark[] {
  return [
    verticalRule(1, y, { ink: 'muted' }),
    note([1, y.min], 'better', 'bottom-left'),
    note([1, y.min], 'worse', 'bottom-right'),
  ]
}

/** An interval with no bound is a dotted line across the plot. */
function whisker({ ratio, interval }: Ratio, row: number, x: Scale, style: Style): Mark[] {
  const [low, high]: Interval = interval ?? [x.min, x.max]
  return [
    {
      kind: 'segments',
      segments: [
        [
          [low, row],
          [high, row],
        ],
      ],
      ink: style.ink,
      runId: style.runId,
      ...(interval ? { size: 2.5 } : { dash: 'dotted' }),
    },
    { kind: 'dots', points: [[ratio ?? NaN, row]], size: 11, ...style },
  ]
}

export function ratioRows({ ratio, interval }: Ratio): Tip['rows'] {
  return [
    { label: 'Score', value: formatRatio(ratio) },
    {
      label: '95% interval of the ratio',
      value: interval ? formatInterval(interval, formatFactor) : 'unbounded',
    },
  ]
}

export function pairedRatios(
  baseline: RunSummary,
  challengers: readonly { run: RunSummary; pairing: Pairing }[],
): Figure {
  const pairs = challengers.map(({ pairing }) =>
    pairing.mlps
      .filter((mlp) => mlp.baseline > 0 && mlp.challenger > 0)
      .map((mlp) => ({ ...mlp, ratio: mlp.challenger / mlp.baseline })),
  )
  const x = ratioScale(
    `Score over that of #${baseline.id}`,
    challengers.map(({ pairing }) => pairing),
    pairs.flat().map(({ ratio }) => ratio),
  )
  const y = { ...nameScale(challengers.map(({ run }) => runLabel(run))), min: -0.8 }
  const below = 0.06 * (challengers.length + 1)
  const marks = evenLine(y)
  const targets: Target[] = []
  challengers.forEach(({ run, pairing }, row) => {
    const style = { ...runStyle(run.id), dash: undefined }
    const dots = pairs[row].map((mlp): Target => {
      const rows = [
        { label: runLabel(run), value: formatScientific(mlp.challenger), ink: style.ink },
        { label: runLabel(baseline), value: formatScientific(mlp.baseline), ink: runStyle(baseline.id).ink },
      ]
      return {
        at: [mlp.ratio, row + below],
        tip: { title: `${mlp.name}: ${formatRatio(mlp.ratio)}`, rows },
        runId: run.id,
      }
    })
    marks.push(
      {
        kind: 'dots',
        points: dots.map(({ at }) => at),
        ink: style.ink,
        runId: run.id,
        size: 5,
        opacity: 0.6,
      },
      ...whisker(pairing, row, x, { ...style, legend: runLabel(run) }),
    )
    targets.push(...dots)
    if (pairing.ratio === null) return
    const at: Point = [pairing.ratio, row]
    marks.push({
      kind: 'labels',
      labels: [{ at, text: UNDECIDED[pairing.outcome] ?? formatRatio(pairing.ratio), side: 'top' }],
      ink: 'text',
      runId: run.id,
    })
    targets.push({
      at,
      tip: { title: runLabel(run), rows: ratioRows(pairing), note: pairing.verdict },
      runId: run.id,
    })
  })
  return {
    title: 'Paired by MLP',
    caption: `Each small dot is one MLP. ${challengers.length > 1 ? `The bars are widened so that all ${challengers.length} hold together, 95% of the time.` : 'The bar is the 95% interval of the ratio.'}`,
    x,
    y,
    marks,
    targets,
    table: () => ({
      columns: ['Run', 'MLP', 'Baseline score', 'Score', 'Ratio', 'Interval from', 'Interval to'],
      rows: challengers.flatMap(({ run, pairing }) => [
        [runLabel(run), 'all', null, null, pairing.ratio, ...(pairing.interval ?? [null, null])],
        ...pairing.mlps.map(({ name, baseline, challenger }) => [
          runLabel(run),
          name,
          baseline,
          challenger,
          challenger / baseline,
          null,
          null,
        ]),
      ]),
    }),
  }
}

/** Variants of one pipeline, a row each, against `baseline`. */
export function variantRatios(
  title: string,
  baseline: string,
  rows: readonly (VariantPairing & { name: string })[],
): Figure {
  const x = ratioScale(`Score over that of ${baseline}`, rows)
  const y = {
    ...nameScale(
      rows.map(({ name }) => name),
      '',
      40,
    ),
    min: -1.2,
  }
  const inkOf = ({ outcome }: VariantPairing): Style['ink'] =>
    outcome === 'better' || outcome === 'worse' ? 'blue' : 'muted'
  return {
    title,
    caption:
      'Paired by MLP. The bars are widened so that all hold together, 95% of the time. A grey one is no clear difference.',
    x,
    y,
    marks: [...evenLine(y), ...rows.flatMap((row, at) => whisker(row, at, x, { ink: inkOf(row), size: 8 }))],
    tipAt([, at]) {
      const row = rows[Math.round(at)]
      return row ? { title: row.name, rows: ratioRows(row), note: outcomeWords[row.outcome] } : null
    },
    table: () => ({
      columns: ['Change', 'Ratio', 'Interval from', 'Interval to', 'Outcome'],
      rows: rows.map(({ name, ratio, interval, outcome }) => [
        name,
        ratio,
        ...(interval ?? [null, null]),
        outcome,
      ]),
    }),
  }
}

/** The interval at each look of "run until decided". */
export function decisionLooks({ looks }: Decision): Figure {
  const names = looks.map(
    ({ mlpCount, repeats }) => `${formatCount(mlpCount, 'MLP')} × ${formatCount(repeats, 'draw')}`,
  )
  const x = ratioScale("The challenger's score over the baseline's", looks)
  const y = { ...nameScale(names), min: -1 }
  return {
    title: 'Evidence so far',
    caption:
      'Each row is one look. The intervals are widened so that all looks together err at most 5% of the time.',
    x,
    y,
    marks: [...evenLine(y), ...looks.flatMap((look, row) => whisker(look, row, x, { ink: 'blue', size: 8 }))],
    tipAt: ([, at]) => {
      const look = looks[Math.round(at)]
      if (!look) return null
      const rows = [
        ...ratioRows(look),
        { label: "Truth's noise floor", value: formatScientific(look.noiseFloor) },
        { label: 'After', value: formatSeconds(look.seconds) },
      ]
      return { title: `Look ${formatInteger(Math.round(at) + 1)}`, rows }
    },
    table: () => ({
      columns: [
        'Added',
        'MLPs',
        'Repeats',
        'Noise floor',
        'Seconds',
        'Ratio',
        'Interval from',
        'Interval to',
      ],
      rows: looks.map((look) => [
        look.added,
        look.mlpCount,
        look.repeats,
        look.noiseFloor,
        look.seconds,
        look.ratio,
        ...(look.interval ?? [null, null]),
      ]),
    }),
  }
}
