import type { MethodName, Output, ParsedInput } from '#shared/api'
import type { JobKind, JobOf, JobResults } from '#shared/api/jobs'
import { withQueue } from '../../runtime/cluster/with-queue'
import type { Jobs, Watcher } from '../../runtime/jobs'
import type { Services } from '../../runtime/services'

export interface Host extends Services {
  jobs: Jobs
}

/** The implementation of one topic's methods. Inputs are already validated. */
export type Handlers<Topic> = {
  [Name in keyof Topic & MethodName]: (
    input: ParsedInput<Name>,
    host: Host,
    /** The connection to the page that calls, if one does. */
    page: string | null,
  ) => Output<Name> | Promise<Output<Name>>
}

/** Starts a job whose tasks go to the cluster at `queue`, or to this machine where there is none. */
export function startJob<Kind extends JobKind>(
  host: Host,
  { kind, title, queue }: { kind: Kind; title: string; queue: string | undefined },
  work: (services: Services, watcher: Watcher<JobResults[Kind]>) => Promise<JobResults[Kind]>,
): JobOf<Kind> {
  return host.jobs.start(kind, title, (watcher) =>
    withQueue(host, queue, watcher, (services) => work(services, watcher)),
  )
}
