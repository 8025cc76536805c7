import { basename } from 'node:path'
import type { weightsMethods } from '#shared/api/weights'
import { forgetNetworks, listNetworks, openNetworks } from '../../interop/networks/library'
import type { Handlers } from './handler'

export const weightsHandlers: Handlers<typeof weightsMethods> = {
  listWeights: (_, { store }) => listNetworks(store),

  startOpenWeights: (file, host) =>
    host.jobs.start('weights', `Open ${basename(file.path)}`, async (watcher) => ({
      path: file.path,
      entry: (await openNetworks(host, file, watcher))?.entry ?? null,
    })),

  forgetWeights: ({ path }, { store }) => {
    forgetNetworks(store, path)
    return null
  },
}
