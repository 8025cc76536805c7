import type { Command } from 'commander'
import { runWindow } from '../../server/run-window'

export default (command: Command): void => {
  command
    .description('open the window, or serve the UI where there can be none')
    .argument('[switches...]', 'for Electron, after --, such as --force-device-scale-factor=2')
    .action(async (switches: string[], options) => {
      const obstacle = await runWindow(switches)
      if (obstacle === undefined) return
      console.error(`${obstacle}, so Whetstone serves the same UI to a browser.`)
      await (await import('../../server/serve')).serve(options)
    })
}
