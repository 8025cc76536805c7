import { outcomeWords, type VariantPairing } from '#shared/contest/family'
import type { Pairing } from '#shared/contest/pairing'
import { formatFactor, formatInterval } from '#shared/format'

/** `ratio` is the challenger's score over the baseline's. */
export function pairingJson(
  { ratio, interval, verdict, outcome, moreMlps, mlps }: Pairing,
  [baseline, challenger]: number[],
): object {
  return {
    ...{ ratio, interval, verdict, outcome },
    baseline_run_id: baseline,
    challenger_run_id: challenger,
    winner: outcome === 'better' ? challenger : outcome === 'worse' ? baseline : null,
    more_mlps: moreMlps,
    per_mlp: mlps,
  }
}

export function pairingCells({
  ratio,
  interval,
  outcome,
}: VariantPairing): [ratio: string, interval: string, outcome: string] {
  return [
    formatFactor(ratio),
    outcome === 'same' ? '' : formatInterval(interval, formatFactor),
    outcomeWords[outcome],
  ]
}
