/** Many variants, each against one baseline. Their intervals hold together, so the best may be picked out afterwards. */
import type { Contender } from './basis'
import { pair, type Pairing } from './pairing'

export type VariantPairing = Pick<Pairing, 'ratio' | 'interval' | 'outcome'>

/** For one of `size` variants, which share the 5% chance of a false verdict. Both are scored on the same MLPs. */
export function pairInFamily(
  baseline: Contender['score'],
  variant: Contender['score'],
  size: number,
): VariantPairing {
  // A variant is not fitted for being tried here: the wider intervals allow for that choice.
  const mlps = variant.mlps.map((mlp, at) => ({ ...mlp, fitted: baseline.mlps[at].fitted }))
  const { ratio, interval, outcome } = pair(
    { name: '', score: baseline },
    { name: '', score: { random: variant.random, mlps } },
    0.05 / Math.max(1, size),
  )!
  return { ratio, interval, outcome }
}

export const outcomeWords: Record<Pairing['outcome'], string> = {
  better: 'better',
  worse: 'worse',
  same: 'the same',
  'too-close': 'too close to call',
  unresolved: 'needs finer truth',
  failed: 'no verdict: a failure',
  fitted: 'no verdict: fitted here',
  disputed: 'no verdict',
}
