/** The user's own blocks. No method adds a trusted folder: only a native dialog or the command line can. */
import { z } from 'zod'
import { nameSchema, noInput, returning } from './method'

export interface BlockFolder {
  path: string
  /** The one in Whetstone's own folder, which is always trusted. */
  isHome: boolean
  /** The paths of its blocks. */
  files: string[]
}

const folder = z.string().max(4096)

export const ownBlockMethods = {
  listBlockFolders: returning<BlockFolder[]>()(noInput),
  /** Writes a working block to start from, into a folder that is trusted already. */
  newBlock: returning<{ path: string }>()(z.object({ name: nameSchema, folder })),
  distrustFolder: returning<null>()(z.object({ folder })),
}
