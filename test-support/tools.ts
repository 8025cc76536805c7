// Where the outside programs that tests need are. `npm test` puts them there (scripts/tools).
// Each `find` gives undefined when its program is missing, so that a test can skip visibly.
import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { delimiter, join } from 'node:path'
import { fileURLToPath } from 'node:url'

export const projectRoot = fileURLToPath(new URL('..', import.meta.url))

// Large downloads live outside the checkout, so that a fresh clone finds them again.
const downloads = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'whetstone-dev')

export const toolFolders = {
  harness: join(projectRoot, '.cache', 'venv'),
  /** The grader's remote `flopscope`, which has the same module name as the local one. */
  graderClient: join(projectRoot, '.cache', 'venv', 'grader-client'),
  lavapipe: join(downloads, 'lavapipe'),
  valkey: join(downloads, 'valkey'),
  electron: join(downloads, 'electron'),
}

const isWindows = process.platform === 'win32'
const executable = (name: string): string => (isWindows ? `${name}.exe` : name)
const inHarness = (name: string): string =>
  join(toolFolders.harness, isWindows ? 'Scripts' : 'bin', executable(name))
const firstExisting = (...paths: string[]): string | undefined => paths.find((path) => existsSync(path))

/** The Python that has the pinned whestbench and flopscope. `npm test` always makes it. */
export const python = inHarness('python')
/** The official harness's command. */
export const whest = inHarness('whest')

export function findOnPath(...names: string[]): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter)
  return firstExisting(...names.flatMap((name) => folders.map((folder) => join(folder, executable(name)))))
}

/** A Valkey or Redis server. */
export function findQueueServer(): string | undefined {
  return (
    findOnPath('valkey-server', 'redis-server') ??
    firstExisting(join(toolFolders.valkey, 'bin/valkey-server'))
  )
}

export function findChromium(): string | undefined {
  return findOnPath('chromium', 'chromium-browser', 'google-chrome')
}

/** The manifest of a software Vulkan driver, which gives Dawn a WebGPU adapter with no GPU. */
export function findVulkanDriver(): string | undefined {
  return firstExisting(join(toolFolders.lavapipe, 'share/vulkan/icd.d/lvp_icd.x86_64.json'))
}

/** The Electron that stands in where the official one cannot be downloaded. */
export function findStandInElectron(): string | undefined {
  return firstExisting(join(toolFolders.electron, 'electron'))
}

/** What a process needs in its environment to find these tools. */
export function toolEnvironment(): Record<string, string> {
  const driver = findVulkanDriver()
  return {
    ...(driver && { VK_ICD_FILENAMES: driver }),
    ...(findStandInElectron() && { ELECTRON_OVERRIDE_DIST_PATH: toolFolders.electron }),
  }
}
