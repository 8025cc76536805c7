import type { explanationMethods } from '#shared/api/explanation'
import { explain } from '../../experiments/explain/explain'
import { startJob, type Handlers } from './handler'

export const explanationHandlers: Handlers<typeof explanationMethods> = {
  startExplain: ({ queue, ...request }, host) =>
    startJob(
      host,
      { kind: 'explain', title: `Explain ${request.pipeline.name}`, queue },
      (services, watcher) => explain(services, request, watcher),
    ),
}
