import type { Command } from 'commander'
import { experimentLimits } from '#shared/api/experiments'
import { UserError } from '#shared/errors'
import { missing } from '#shared/format'
import { compareRuns } from '../../engine/compare'
import { getSummary } from '../../store/runs'
import { runIdsArgument } from '../notebook'
import { print, printable, table, type JsonOption } from '../output'
import { pairingJson } from '../pairing-output'
import { runTable } from '../run-output'
import { withServices } from '../session'

export default function define(command: Command): void {
  command
    .description('say whether runs really beat the first one, paired by MLP')
    .argument('<runs...>', 'the baseline, then its challengers', runIdsArgument)
    .action((ids: number[], options: JsonOption) =>
      withServices((services) => {
        if (ids.length < 2 || ids.length > experimentLimits.comparedRuns)
          throw new UserError(`Name from 2 to ${experimentLimits.comparedRuns} runs.`)
        const { verdict, pairings, settings, killTests } = compareRuns(services, ids)
        const differences = settings.filter(({ differs }) => differs)
        const all = pairings.map((pairing) => pairingJson(pairing, [ids[0], pairing.runId]))
        const json = {
          ...all[pairings.findIndex((pairing) => pairing.verdict === verdict)],
          pairings: all,
          differences: differences.map(({ label, values }) => ({ label, values })),
          kill_tests: killTests.map(({ runId, ...test }) => ({ run_id: runId, ...test })),
        }
        print(options, json, () => [
          [...new Set([verdict, ...pairings.map((pairing) => pairing.verdict)])].map(printable).join('\n'),
          runTable(ids.map((id) => getSummary(services.store, id))),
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
