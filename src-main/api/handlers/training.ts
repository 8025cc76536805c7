import type { trainingMethods } from '#shared/api/training'
import { train } from '../../experiments/training/train'
import { startJob, type Handlers } from './handler'

export const trainingHandlers: Handlers<typeof trainingMethods> = {
  startTrain: ({ queue, ...request }, host) =>
    startJob(host, { kind: 'train', title: `Train ${request.pipeline.name}`, queue }, (services, watcher) =>
      train(services, request, watcher),
    ),
}
