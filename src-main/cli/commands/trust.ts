import type { Command } from 'commander'
import { UserError } from '#shared/errors'
import { distrust, trust, trustedFolders } from '../../own-blocks/folders'
import { homeFolder } from '../../store/store'
import { print, type JsonOption } from '../output'

export default (command: Command): void => {
  command
    .description("let a folder's *.block.ts files run as you, or list the folders that may")
    .argument('[folder]')
    .option('--remove', 'stop trusting it')
    .action((folder: string | undefined, options: JsonOption & { remove?: boolean }) => {
      const home = homeFolder()
      if (folder !== undefined) (options.remove ? distrust : trust)(home, folder)
      else if (options.remove) throw new UserError('Name the folder to remove.')
      const folders = trustedFolders(home)
      print(options, folders, () => `Blocks load from:\n${folders.join('\n')}`)
    })
}
