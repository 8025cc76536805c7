import type { Command } from 'commander'
import { runWindow } from '../../server/run-window'

export default (command: Command): void => {
  command.description('open the window, or serve the UI where there can be none').action(async (options) => {
    const obstacle = await runWindow()
    if (obstacle === undefined) return
    console.error(`${obstacle}, so Whetstone serves the same UI to a browser.`)
    await (await import('../../server/serve')).serve(options)
  })
}
