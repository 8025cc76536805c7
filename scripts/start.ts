// `npm start [-- ARGUMENTS]`: the bin, with the stand-in Electron where the tests have assembled one.
import { findStandInElectron, toolFolders } from '#test/tools'

if (findStandInElectron()) process.env.ELECTRON_OVERRIDE_DIST_PATH ??= toolFolders.electron
await import(new URL('../bin/whetstone.js', import.meta.url).href)
