import type { valueMethods } from '#shared/api/values'
import { resolveRound } from '#shared/contest/rounds'
import { publishedValues } from '#shared/pipeline/values'
import { dump } from '../../experiments/values/dump'
import { inspectValue } from '../../experiments/values/inspect-value'
import { catalogueFor } from '../../own-blocks/recorded'
import { startJob, type Handlers } from './handler'

export const valueHandlers: Handlers<typeof valueMethods> = {
  listValues: ({ pipeline, round }, host) =>
    publishedValues(pipeline, resolveRound(round), catalogueFor(host, pipeline)),
  startDump: ({ queue, ...request }, host) =>
    startJob(host, { kind: 'dump', title: `Dump ${request.pipeline.name}`, queue }, (services, watcher) =>
      dump(services, request, watcher),
    ),
  inspectValue: (request, host) => inspectValue(host, request),
}
