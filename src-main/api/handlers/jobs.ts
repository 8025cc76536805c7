import type { jobMethods } from '#shared/api/jobs'
import type { Handlers } from './handler'

export const jobHandlers: Handlers<typeof jobMethods> = {
  listJobs: (_, { jobs }) => jobs.list(),
  stopJob: ({ id }, { jobs }) => {
    jobs.stop(id)
    return null
  },
  retryJob: ({ id, queue }, { jobs }) => jobs.retry(id, queue),
  clearEndedJobs: (_, { jobs }) => {
    jobs.clearEnded()
    return null
  },
}
