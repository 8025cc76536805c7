import type { Command } from 'commander'
import { experimentLimits } from '#shared/api/experiments'
import { UserError } from '#shared/errors'
import { formatFactor, formatScientific, missing } from '#shared/format'
import { compareRuns, sharedLayerErrors } from '../../experiments/compare'
import { getRun } from '../../store/runs'
import { runIdsArgument } from '../notebook'
import { print, printable, table, type JsonOption } from '../output'
import { pairingJson } from '../pairing-output'
import { runTable } from '../run-output'
import { withServices } from '../session'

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

export default function define(command: Command): void {
  command
    .description('say whether runs really beat the first one, paired by MLP')
    .argument('<runs...>', 'the baseline, then its challengers', runIdsArgument)
    .option('--layers', 'show the error of each layer, on the MLPs that all the runs share')
    .action((ids: number[], options: JsonOption & { layers?: boolean }) =>
      withServices((services) => {
        if (ids.length < 2 || ids.length > experimentLimits.comparedRuns)
          throw new UserError(`Name from 2 to ${experimentLimits.comparedRuns} runs.`)
        const { verdict, pairings, settings, killTests } = compareRuns(services, ids)
        const runs = ids.map((id) => getRun(services.store, id))
        const layers = options.layers ? sharedLayerErrors(runs) : undefined
        const differences = settings.filter(({ differs }) => differs)
        const all = pairings.map((pairing) => pairingJson(pairing, [ids[0], pairing.runId]))
        const json = {
          ...all[pairings.findIndex((pairing) => pairing.verdict === verdict)],
          pairings: all,
          per_layer_corrected_mse: layers,
          differences: differences.map(({ label, values }) => ({ label, values })),
          kill_tests: killTests.map(({ runId, ...test }) => ({ run_id: runId, ...test })),
        }
        print(options, json, () => [
          [...new Set([verdict, ...pairings.map((pairing) => pairing.verdict)])].map(printable).join('\n'),
          runTable(runs),
          layers ? layerTable(ids, layers) : '',
          differences.length === 0
            ? ''
            : table(
                ['differences', ...ids.map((id) => `run ${id}`)],
                differences.map(({ label, values }) => [label, ...values.map((value) => value ?? missing)]),
              ),
          table(
            ['>run', 'kill criterion', '', ''],
            killTests.map(({ runId, criterion, state, message }) => [
              String(runId),
              criterion,
              state,
              message,
            ]),
          ),
        ])
      }),
    )
}
