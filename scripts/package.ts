// `npm run package [-- dir]`: the desktop app for this system, in dist/. With `dir`, only the unpacked folder.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { build, Platform, type Configuration } from 'electron-builder'
import { findStandInElectron, toolFolders } from '#test/tools'

const { platform, arch } = process

const config: Configuration = {
  appId: 'app.whetstone.desktop',
  productName: 'Whetstone',
  icon: 'resources/icon.png',
  files: [
    'out/**',
    '!out/types/**',
    'resources/**',
    // The app reaches the GPU through its own Chromium, and has no use for what only npm installs need.
    '!node_modules/{electron,webgpu,zod,jsep}/**',
    `!node_modules/onnxruntime-node/bin/napi-v6/!(${platform})/**`,
    `!node_modules/onnxruntime-node/bin/napi-v6/${platform}/!(${arch})/**`,
  ],
  asarUnpack: ['node_modules/@libsql/**', 'node_modules/onnxruntime-node/bin/**'],
  npmRebuild: false, // Both add-ons use N-API, so their prebuilt binaries load in Electron.
  electronLanguages: ['en-US'],
  electronFuses: {
    runAsNode: false,
    enableNodeOptionsEnvironmentVariable: false,
    enableNodeCliInspectArguments: false,
    grantFileProtocolExtraPrivileges: false,
    onlyLoadAppFromAsar: true,
    enableEmbeddedAsarIntegrityValidation: true,
    resetAdHocDarwinSignature: true,
  },
  linux: { target: 'AppImage', category: 'Science' },
  mac: { target: 'dmg', category: 'public.app-category.developer-tools' },
  win: { target: 'nsis' },
  ...(findStandInElectron() && {
    electronDist: toolFolders.electron,
    electronVersion: readFileSync(join(toolFolders.electron, 'version'), 'utf8').trim(),
  }),
}

await build({ config, targets: Platform.current().createTarget(process.argv[2]), publish: 'never' })
