import { findOnPath, findQueueServer, findVulkanDriver, toolFolders } from '#test/tools'
import { run } from '../run'

export function canUseCondaForge(): boolean {
  return process.platform === 'linux' && process.arch === 'x64' && findOnPath('micromamba') !== undefined
}

export function installFromCondaForge(folder: string, spec: string): void {
  run('micromamba', ['create', '--yes', '--quiet', '--prefix', folder, '--channel', 'conda-forge', spec])
}

/** Dawn rejects the older lavapipe of Debian 12, so the driver comes from conda-forge. */
export function setUpVulkanDriver(): void {
  if (findVulkanDriver() || !canUseCondaForge()) return
  console.error(`Installing a software Vulkan driver in ${toolFolders.lavapipe}`)
  installFromCondaForge(toolFolders.lavapipe, 'mesa-lavapipe')
}

export function setUpQueueServer(): void {
  if (findQueueServer() || !canUseCondaForge()) return
  console.error(`Installing Valkey in ${toolFolders.valkey}`)
  installFromCondaForge(toolFolders.valkey, 'valkey-server')
}
