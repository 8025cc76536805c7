// Runs before any dependency's install script. On Linux, onnxruntime-node's script downloads some hundred
// megabytes of CUDA libraries that we never load, and fails the whole install where it cannot reach them.
// Our .npmrc turns that off in a checkout but does not travel with the package. The script leaves files that
// exist alone, so empty ones stop it. ONNXRUNTIME_NODE_INSTALL=cuda12 still fetches the real ones.
import { existsSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'

const require = createRequire(import.meta.url)
const platform = `${process.platform}/${process.arch}`
const isCheckout = existsSync(new URL('../.npmrc', import.meta.url))

if (!isCheckout) {
  const metadataPath = require.resolve('onnxruntime-node/script/install-metadata.js')
  const { requirements, manifests } = require(metadataPath)
  for (const name of requirements[platform] ?? [])
    for (const file of Object.keys(manifests[`${platform}:${name}`]))
      writeFileSync(join(metadataPath, '../../bin/napi-v6', platform, file), '', { flag: 'a' })
}
