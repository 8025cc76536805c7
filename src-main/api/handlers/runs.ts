import type { runMethods, RunSummary } from '#shared/api/runs'
import { formatCount } from '#shared/format'
import { undoable } from '../../store/deletions'
import { lastRunOf, setLastRun } from '../../store/drafts'
import { annotateRun, deleteRuns, getRun, listRuns, nameOfRun } from '../../store/runs'
import { blockErrors, neuronErrors } from '../../experiments/inspect'
import { replayLadder } from '../../experiments/ladder'
import { pipelineOfRun } from '../../experiments/record'
import { rescore } from '../../experiments/rescore'
import { runPipeline } from '../../experiments/runs'
import { startJob, type Handlers, type Host } from './handler'

const mostNamed = 5
/** A window lists the runs at every change, and is told once. */
const toldDamaged = new WeakMap<Host, string>()

/** `2 runs: #3 champion, #4 covariance` */
function labelOf(runs: readonly Pick<RunSummary, 'id' | 'name'>[]): string {
  const names = runs.slice(0, mostNamed).map(({ id, name }) => `#${id} ${name}`)
  const more = runs.length > mostNamed ? ` and ${runs.length - mostNamed} more` : ''
  return runs.length === 1
    ? `run ${names[0]}`
    : `${formatCount(runs.length, 'run')}: ${names.join(', ')}${more}`
}

export const runHandlers: Handlers<typeof runMethods> = {
  startRun: ({ queue, owner, ...request }, host) => {
    const title = request.name || request.pipeline.name
    return startJob(host, { kind: 'run', title, queue }, async (services, watcher) => {
      // Only now, since an earlier run of the same draft may have been ahead of it in the queue.
      const { parentId = owner === undefined ? null : lastRunOf(host.store, owner) } = request
      const { id, score } = await runPipeline(services, { ...request, parentId }, watcher)
      if (owner !== undefined) setLastRun(host.store, owner, id)
      return { runId: id, score }
    })
  },

  startLadder: ({ queue, ...conditions }, host) =>
    startJob(host, { kind: 'ladder', title: "The write-up's ladder", queue }, async (services, watcher) => ({
      runIds: (await replayLadder(services, conditions, watcher)).map(({ id }) => id),
    })),

  rescore: (request, host) => rescore(host, request),
  neuronErrors: ({ subject, mlp, block }, host) => neuronErrors(host, subject, mlp, block),
  blockErrors: ({ subject, block }, host) => blockErrors(host, subject, block),
  listRuns: ({ limit }, host) => {
    const damaged: number[] = []
    const runs = listRuns(host.store, limit, (id) => damaged.push(id))
    if (damaged.length > 0 && toldDamaged.get(host) !== damaged.join()) {
      const message = `Left out ${formatCount(damaged.length, 'damaged run')}. To delete: whetstone delete ${damaged.join(' ')}`
      host.emit({ type: 'notice', message })
      toldDamaged.set(host, damaged.join())
    }
    return runs
  },

  pipelineOfRun: ({ id }, host) => pipelineOfRun(host, id),
  getRun: ({ id }, { store }) => getRun(store, id),

  annotateRun: ({ id, ...change }, { store, emit }) => {
    const summary = annotateRun(store, id, change)
    emit({ type: 'runs' })
    return summary
  },

  deleteRuns: ({ ids }, { store, emit }) => {
    const label = labelOf([...new Set(ids)].map((id) => ({ id, name: nameOfRun(store, id) })))
    const deletion = undoable(store, label, () => deleteRuns(store, ids))
    emit({ type: 'runs' })
    return deletion
  },
}
