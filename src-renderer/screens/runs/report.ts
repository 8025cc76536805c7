/** Some runs as one HTML file that needs nothing else: no script, no font, no address. */
import type { Comparison, Standings } from '#shared/api/experiments'
import type { Run, RunSummary } from '#shared/api/runs'
import { describeBasis } from '#shared/contest/basis'
import {
  formatCount,
  formatInterval,
  formatNumber,
  formatPercent,
  formatScientific,
  missing,
} from '#shared/format'
import { pipelineText } from '#shared/pipeline/file'
import type { Figure } from '../../charts/figure'
import { errorByLayer, errorOverlay } from '../../charts/figures/error-by-layer'
import { frontier } from '../../charts/figures/frontier'
import { ladder } from '../../charts/figures/ladder'
import { runLabel } from '../../charts/figures/parts'
import { pairedRatios } from '../../charts/figures/ratios'
import { markup, type Markup } from '../../charts/markup'
import { figureSvg } from '../../charts/svg'
import { splitAtExponents } from '../../components/exponents'
import { roundTitle } from '../../frame/labels'
import { killCriteria } from '../compare/kill-criteria'
import { provenanceOf } from './provenance'

/** Every run is in the table. Only the newest get a rung, and a section with their own chart. */
export const reportLimits = { rungs: 60, sections: 30, named: 12 }

export interface Report {
  /** Oldest first. */
  runs: readonly RunSummary[]
  details: readonly Run[]
  comparison: Comparison | null
  /** One for each round. */
  standings: readonly Standings[]
}

const STYLE = markup`<style>
body { max-width: 860px; margin: 40px auto; padding: 0 20px; color: #1b1f24; background: #fff; font: 15px/1.5 Inter, system-ui, sans-serif; overflow-wrap: break-word }
h2 { margin-top: 2em; padding-top: 1em; border-top: 1px solid #e2e5ea }
h3 { margin: 2.5em 0 0.5em }
table { width: 100%; border-spacing: 0; font-size: 13px; font-variant-numeric: tabular-nums }
th, td { padding: 5px 12px 5px 0; border-bottom: 1px solid #e2e5ea; text-align: left; vertical-align: top }
th, figcaption, .muted { color: #59626e; font-weight: 400 }
figure { margin: 24px 0; break-inside: avoid }
figure > svg { max-width: 100%; height: auto }
figcaption { padding-left: 12px; font-size: 13px }
p { white-space: pre-line }
.whole { white-space: nowrap }
pre { padding: 12px; overflow: auto; background: #f5f6f8; font-size: 12px }
summary { margin-top: 8px; font-size: 13px; cursor: pointer }
</style>`

function prose(text: string): Markup {
  return markup`${splitAtExponents(text).map((part, index) => (index % 2 ? markup`<span class="whole">${part}</span>` : part))}`
}

function figureOf(figure: Figure, height = 340): Markup {
  return markup`<figure>${figureSvg(figure, { width: 820, height }).svg}<figcaption>${figure.caption}</figcaption></figure>`
}

function tableOf(heads: string[], rows: string[][]): Markup {
  const head =
    heads.length > 0 && markup`<thead><tr>${heads.map((text) => markup`<th>${text}</th>`)}</tr></thead>`
  return markup`<table>${head}<tbody>${rows.map((row) => markup`<tr>${row.map((text) => markup`<td>${prose(text)}</td>`)}</tr>\n`)}</tbody></table>`
}

function roundSection(standings: Standings, all: readonly RunSummary[]): Markup {
  const { basis, runs: rungs, others } = standings
  const { roundLabel } = rungs[0]
  const runs = all.filter((run) => run.roundLabel === roundLabel)
  const rows = runs.map((run) => [
    runLabel(run),
    formatScientific(run.correctedScore),
    formatInterval(run.interval),
    formatPercent(run.utilization),
    `${run.mlpCount}, ${run.suiteLabel}`,
    [
      run.mark,
      run.fitted && 'fitted on these',
      run.noiseFloor === null && 'noise left in',
      run.failedMlps && `${run.failedMlps} failed`,
    ]
      .filter(Boolean)
      .join(', '),
  ])
  return markup`<h2>Round: ${roundTitle(roundLabel)}</h2>
${tableOf(['Run', 'Score', '95% interval', 'C/B', 'MLPs', 'Mark'], rows)}
${rungs.length > 1 && figureOf(ladder(standings), 70 + 24 * rungs.length)}
${figureOf(frontier({ roundLabel, basis, runs: rungs.slice(0, reportLimits.named), others }), 420)}`
}

function comparisonSection({ basis, runs, verdict, pairings, settings, killTests }: Comparison): Markup {
  const runOf = (id: number): Run => runs.find((run) => run.id === id)!
  const differences = settings
    .filter(({ differs }) => differs)
    .map(({ label, values }) => [label, ...values.map((value) => value ?? missing)])
  const tests = killTests.map(({ runId, criterion, state, message }) => [
    runLabel(runOf(runId)),
    killCriteria[criterion],
    state,
    message,
  ])
  return markup`<h2>Comparison</h2><p><strong>${prose(verdict)}</strong></p>
<p class="muted">${describeBasis(basis)}</p>
${figureOf(
  pairedRatios(
    runs[0],
    pairings.map((pairing) => ({ run: runOf(pairing.runId), pairing })),
  ),
  110 + 50 * pairings.length,
)}
${figureOf(errorOverlay(runs))}
${differences.length > 0 && markup`<h3>Differences</h3>${tableOf(['Setting', ...runs.map(runLabel)], differences)}`}
<h3>Kill criteria</h3>${tableOf(['Run', 'Criterion', 'Result', 'Why'], tests)}`
}

function runSection(run: Run): Markup {
  const { score, request } = run
  const facts = [
    ['Score', `${formatScientific(run.correctedScore)}, 95% interval ${formatInterval(run.interval)}`],
    ['MSE × multiplier', `${formatScientific(run.correctedMse)} × ${formatNumber(run.multiplier, 3)}`],
    ['Official score', formatScientific(run.officialScore)],
    ...(run.parentId ? [['Parent', `#${run.parentId}`]] : []),
    ...provenanceOf(run),
  ]
  return markup`<h3>${runLabel(run)}${run.mark && markup` <span class="muted">${run.mark}</span>`}</h3>
${run.hypothesis && markup`<p><strong>Hypothesis.</strong> ${prose(run.hypothesis)}</p>`}
${run.note && markup`<p><strong>Note.</strong> ${prose(run.note)}</p>`}
${score.notices.filter(({ kind }) => kind !== 'truth-reused').map(({ message }) => markup`<p class="muted">${prose(message)}</p>`)}
${tableOf([], facts)}
${figureOf(errorByLayer({ score, run }), 240)}
${request && markup`<details><summary>Pipeline file</summary><pre>${pipelineText(request.pipeline)}</pre></details>`}`
}

export function reportHtml({ runs, details, comparison, standings }: Report): string {
  const title = `Whetstone report: ${runs.length === 1 ? runs[0].name : formatCount(runs.length, 'run')}`
  return markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${title}</title>${STYLE}</head><body>
<h1>${title}</h1>
<p class="muted">A score is the final layer's MSE × max(0.1, C/B), with the ground truth's own noise taken out where it is known. Lower is better.</p>
${comparison && comparisonSection(comparison)}
${standings.map((each) => roundSection(each, runs))}
<h2>${details.length < runs.length ? `The newest ${details.length} runs` : 'The runs'}</h2>
${details.map(runSection)}
</body></html>
`.source
}
