import type { Command } from 'commander'
import { UserError } from '#shared/errors'
import { print, type JsonOption } from '../output'
import { withEngine } from '../session'

export default (command: Command): void => {
  command
    .description(
      "let a folder's *.block.ts files and Python estimators run as you, or list the folders that may",
    )
    .argument('[folder]')
    .option('--remove', 'stop trusting it')
    .action(async (folder: string | undefined, options: JsonOption & { remove?: boolean }) => {
      if (folder === undefined && options.remove) throw new UserError('Name the folder to remove.')
      const folders = await withEngine(async ({ call }) => {
        if (folder !== undefined) await call(options.remove ? 'distrustFolder' : 'trustFolder', { folder })
        return (await call('listBlockFolders', {})).map(({ path }) => path)
      })
      print(options, folders, () => `Blocks load from:\n${folders.join('\n')}`)
    })
}
