import { resolve } from 'node:path'
import type { Command } from 'commander'
import { homeBlockFolder, isTrusted } from '../../own-blocks/folders'
import { scaffoldBlock } from '../../own-blocks/scaffold'
import { homeFolder } from '../../store/store'
import { print, type JsonOption } from '../output'

export default (command: Command): void => {
  command
    .description('write a TypeScript file for a block of your own')
    .argument('<name>', 'such as my-correction')
    .option('--folder <dir>', 'where to write it (default: blocks in the Whetstone folder)')
    .action((name: string, options: JsonOption & { folder?: string }) => {
      const folder = resolve(options.folder ?? homeBlockFolder(homeFolder()))
      const path = scaffoldBlock(name, folder)
      const trusted = isTrusted(homeFolder(), folder)
      print(options, { path, trusted }, () => [
        `Wrote ${path}`,
        trusted
          ? 'It is in the palette now, and loads again each time you save it.'
          : `It loads once you trust its folder: whetstone trust "${folder}"`,
      ])
    })
}
