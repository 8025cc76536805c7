import type { Command } from 'commander'
import { print, type JsonOption } from '../output'
import { withEngine } from '../session'

export default (command: Command): void => {
  command
    .description('write a TypeScript file for a block of your own')
    .argument('<name>', 'such as my-correction')
    .option('--folder <dir>', 'where to write it (default: blocks in the Whetstone folder)')
    .action(async (name: string, options: JsonOption & { folder?: string }) => {
      const { path, folder, trusted } = await withEngine(({ call }) =>
        call('writeBlock', { name, folder: options.folder }),
      )
      print(options, { path, trusted }, () => [
        `Wrote ${path}`,
        trusted
          ? 'It is in the palette now, and loads again each time you save it.'
          : `It loads once you trust its folder: whetstone trust "${folder}"`,
      ])
    })
}
