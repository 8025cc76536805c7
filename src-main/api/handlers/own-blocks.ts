import type { ownBlockMethods } from '#shared/api/own-blocks'
import { UserError } from '#shared/errors'
import { BLOCK_SUFFIX, distrust, isTrusted, sourcesIn, trustedFolders } from '../../own-blocks/folders'
import { scaffoldBlock } from '../../own-blocks/scaffold'
import type { Handlers } from './handler'

export const ownBlockHandlers: Handlers<typeof ownBlockMethods> = {
  listBlockFolders: (_, { home }) =>
    trustedFolders(home).map((path, index) => ({
      path,
      isHome: index === 0,
      files: sourcesIn(path).filter((file) => file.endsWith(BLOCK_SUFFIX)),
    })),

  newBlock: ({ name, folder }, { home }) => {
    if (!isTrusted(home, folder)) throw new UserError(`${folder} is not a trusted folder.`)
    return { path: scaffoldBlock(name, folder) }
  },

  distrustFolder: ({ folder }, { home }) => {
    distrust(home, folder)
    return null
  },
}
