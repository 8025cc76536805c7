// `npm run dev`: the window with hot reload. electron-vite neither downloads Electron nor knows our stand-in.
import { join } from 'node:path'
import { projectRoot, toolEnvironment } from '#test/tools'
import { findElectron } from '../src-main/server/find-electron'
import { run } from './run'

Object.assign(process.env, toolEnvironment())
const env = { ...process.env, ELECTRON_EXEC_PATH: findElectron(), WHETSTONE_OUT: 'out-dev' }
const builder = join(projectRoot, 'node_modules/electron-vite/bin/electron-vite.js')
const flags = process.getuid?.() === 0 ? ['--noSandbox'] : []
run(process.execPath, [builder, 'dev', '--watch', '--entry', 'out-dev/main/app.js', ...flags], { env })
