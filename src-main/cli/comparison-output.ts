/** A comparison as the command line shows it. */
import type { Comparison, SourceChange } from '#shared/api/experiments'
import { describeBasis } from '#shared/contest/basis'
import { formatFactor, formatScientific, missing } from '#shared/format'
import { printable, table } from './output'
import { pairingJson } from './pairing-output'
import { summaryJson } from './run-json'
import { runTable } from './run-output'

const layersOf = ({ runs }: Comparison): number[][] => runs.map(({ score }) => score.layers.corrected)
const differencesOf = ({ settings }: Comparison): Comparison['settings'] =>
  settings.filter(({ differs }) => differs)

export function comparisonJson(comparison: Comparison, { layers = false } = {}): object {
  const { runIds, runs, basis, verdict, leaderId, pairings, killTests } = comparison
  const all = pairings.map((pairing) => pairingJson(pairing, [runIds[0], pairing.runId]))
  return {
    ...all[pairings.findIndex(({ runId }) => runId === leaderId)],
    verdict,
    basis: { n_mlps: basis.keys.length, n_left_out: basis.leftOut, noise: basis.noise, time: basis.time },
    runs: runs.map(summaryJson),
    pairings: all,
    per_layer_corrected_mse: layers ? layersOf(comparison) : undefined,
    differences: differencesOf(comparison).map(({ label, values }) => ({ label, values })),
    source_changes: comparison.sourceChanges.map(({ runId, ...change }) => ({ run_id: runId, ...change })),
    kill_tests: killTests.map(({ runId, ...test }) => ({ run_id: runId, ...test })),
  }
}

function layerTable([baselineId, ...ids]: number[], [baseline, ...challengers]: number[][]): string {
  return table(
    ['>layer', `>MSE, run ${baselineId}`, ...ids.flatMap((id) => [`>run ${id}`, '>ratio'])],
    baseline.map((before, layer) => [
      String(layer + 1),
      formatScientific(before),
      ...challengers
        .map((mses) => mses[layer])
        .flatMap((mse) => [formatScientific(mse), formatFactor(mse > 0 && before > 0 ? mse / before : null)]),
    ]),
  )
}

function sourceText({ runId, file, patch }: SourceChange, baselineId: number): string {
  const body = patch?.replaceAll('\t', '  ').split('\n') ?? [
    'It is no text, or too much of it changed to show.',
  ]
  return [`--- ${file}, run ${baselineId}`, `+++ ${file}, run ${runId}`, ...body].map(printable).join('\n')
}

export function comparisonText(comparison: Comparison, { layers = false } = {}): string[] {
  const { runIds, runs, basis, verdict, leaderId, pairings, killTests } = comparison
  const others = pairings.filter(({ runId }) => runId !== leaderId).map((pairing) => pairing.verdict)
  const remedy = pairings.some(({ outcome }) => outcome === 'fitted')
    ? [`Try: whetstone compare ${runIds.join(' ')} --fresh`]
    : []
  const differences = differencesOf(comparison)
  return [
    [verdict, ...others, ...remedy].map(printable).join('\n'),
    `${describeBasis(basis)}\n${runTable(runs)}`,
    layers ? layerTable(runIds, layersOf(comparison)) : '',
    differences.length === 0
      ? ''
      : table(
          ['differences', ...runIds.map((id) => `run ${id}`)],
          differences.map(({ label, values }) => [label, ...values.map((value) => value ?? missing)]),
        ),
    ...comparison.sourceChanges.map((change) => sourceText(change, runIds[0])),
    table(
      ['>run', 'kill criterion', '', ''],
      killTests.map(({ runId, criterion, state, message }) => [String(runId), criterion, state, message]),
    ),
  ]
}
