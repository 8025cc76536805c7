import { join } from 'node:path'
import { _electron, type ElectronApplication } from '@playwright/test'
import { projectRoot } from '#test/tools'
import { findElectron } from '../src-main/server/find-electron'

/** Starts the built app on a profile. Outside a test, call global-setup first, for the build and a display. */
export function launchApp(home: string): Promise<ElectronApplication> {
  return _electron.launch({
    executablePath: findElectron(),
    args: [join(projectRoot, process.env.WHETSTONE_OUT ?? 'out', 'main', 'app.js')],
    env: { ...process.env, WHETSTONE_HOME: home },
  })
}
