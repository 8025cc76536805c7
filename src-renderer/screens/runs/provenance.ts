import type { Run } from '#shared/api/runs'
import { formatCount, formatInteger, formatSeconds } from '#shared/format'
import { roundTitle, truthLabel } from '../../frame/labels'
import { formatWhen } from '../../frame/when'

const SOURCES: Record<Run['source'], string> = {
  pipeline: 'a pipeline',
  report: 'an imported report',
  python: 'a Python estimator',
}

/** What it takes to repeat a run, as names and values. */
export function provenanceOf(run: Run): [string, string][] {
  const { request, bill } = run
  const mlps = request?.suite.mlps
  const facts: [string, string | false | null][] = [
    ['Round', roundTitle(run.roundLabel)],
    ['MLPs', `${formatInteger(run.mlpCount)}, ${run.suiteLabel}`],
    ['MLP seeds', mlps?.kind === 'list' && mlps.seeds.join(', ')],
    [
      'Draws',
      run.score.random &&
        `${formatCount(run.repeats, 'draw')} an MLP${request?.firstDraw ? `, from draw ${request.firstDraw}` : ''}`,
    ],
    ['Truth', request && truthLabel(request.truth)],
    [
      'FLOPs',
      bill && `${formatInteger(bill.flops)}${bill.measured ? ', measured, as a mean over the MLPs' : ''}`,
    ],
    ['Back end', run.backend],
    ['Made', `${formatWhen(run.createdAt)}, in ${formatSeconds(run.seconds)}, from ${SOURCES[run.source]}`],
  ]
  return facts.filter((fact): fact is [string, string] => Boolean(fact[1]))
}
