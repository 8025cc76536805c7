// On Linux, onnxruntime-node's install script downloads some hundred megabytes of CUDA libraries that we never
// load, and fails the whole install where it cannot reach them. It leaves files that exist alone, so empty ones
// stop it. ONNXRUNTIME_NODE_INSTALL=cuda12 still fetches the real ones.
//
// npm runs every dependency's `preinstall` before that script. Installed, Whetstone is such a dependency. In a
// checkout it is not, so this folder is one.
import { existsSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'

const require = createRequire(import.meta.url)
const platform = `${process.platform}/${process.arch}`
const runtime = require.resolve
  .paths('onnxruntime-node')
  .map((folder) => join(folder, 'onnxruntime-node'))
  .find(existsSync)

// A checkout's own `preinstall` may run before anything is there.
if (runtime) {
  const { requirements, manifests } = require(join(runtime, 'script/install-metadata.js'))
  for (const name of requirements[platform] ?? [])
    for (const file of Object.keys(manifests[`${platform}:${name}`]))
      writeFileSync(join(runtime, 'bin/napi-v6', platform, file), '', { flag: 'a' })
}
