import type { Run } from '#shared/api/runs'
import { describeMlps } from '#shared/contest/suite'
import type { Pipeline } from '#shared/pipeline/file'
import { roundTitle } from '../frame/labels'
import type { Source } from './figure'
import { runLabel } from './figures/parts'

/** Of a chart of a stored run's score, or else of the score that the editor has worked out for its pipeline. */
export function chartSource(run: Run | null | undefined, edited: Pipeline): Source {
  if (!run) return { Pipeline: `${edited.name}, not stored` }
  const Suite = run.request ? describeMlps(run.request.suite.mlps) : undefined
  return { Run: runLabel(run), Round: roundTitle(run.roundLabel), Suite }
}
