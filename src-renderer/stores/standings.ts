import type { Standings } from '#shared/api/experiments'
import type { RunSummary } from '#shared/api/runs'
import { api } from '../bridge'
import { useAnswer, type Answer } from './answer'

interface Charted {
  /** The first sets the round, and is always on the basis. */
  runs: readonly RunSummary[]
  others: readonly RunSummary[]
}

const idsOf = (runs: readonly RunSummary[]): number[] => runs.map(({ id }) => id)

export function standingsOf({ runs, others }: Charted): Promise<Standings> {
  return api.standings({ runIds: idsOf(runs), otherIds: idsOf(others) })
}

/** The figures of some runs on one basis, for a ladder or a frontier. It is asked again when one of them is edited. */
export function useStandings(charted: () => Charted | null): Answer<Standings> {
  return useAnswer(charted, standingsOf)
}
