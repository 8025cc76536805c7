/** Live rescoring: the score of an edit, for as long as cached values leave little to run. */
import type { Rescored, RunRequest } from '#shared/api/runs'
import { drawsOf } from '../runtime/evaluation/predict'
import { pythonIn } from '../runtime/python/estimator'
import { scoreAll } from './scoring'
import { unwatched } from '../runtime/jobs'
import { openBench } from './runs'
import type { Services } from '../runtime/services'
import { hasTruth } from './suites'

/** On one core, by the evaluator's rough measure. */
const patienceSeconds = 0.4
const secondsPerTask = 0.001

async function scoreIfQuick(services: Services, request: RunRequest): Promise<Rescored> {
  const bench = await openBench(services, request, [request.pipeline], unwatched)
  const design = bench.design(request.pipeline)
  const mayDraw = design.random || pythonIn(design.program).length > 0
  let seconds = 0
  for (const member of bench.members) {
    for (const draw of drawsOf(request).slice(0, mayDraw ? undefined : 1)) {
      const question = { design, mlp: member.mlp, draw }
      if (bench.evaluator.wouldRunPython(question)) return { state: 'needs-run' }
      seconds += secondsPerTask + bench.evaluator.secondsFor(question)
      if (seconds > patienceSeconds) return { state: 'needs-run' }
    }
    if (!hasTruth(services, member, request.truth)) return { state: 'needs-run' }
  }
  const [score] = await scoreAll(services, [design], { ...bench, urgent: true }, unwatched)
  return { state: 'scored', score, fingerprint: design.fingerprint }
}

const turns = new WeakMap<Services, { latest: RunRequest; done: Promise<unknown> }>()

/** One at a time, skipping to the latest edit. Stopping the one under way would cost its worker. */
export function rescore(services: Services, request: RunRequest): Promise<Rescored> {
  const result = Promise.allSettled([turns.get(services)?.done]).then((): Rescored | Promise<Rescored> =>
    turns.get(services)!.latest === request ? scoreIfQuick(services, request) : { state: 'superseded' },
  )
  turns.set(services, { latest: request, done: result })
  return result
}
