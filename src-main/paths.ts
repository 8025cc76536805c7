// Where our own files are, both when run from source and when bundled flat into out/main.
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

const isSource = import.meta.url.endsWith('.ts')
const here = fileURLToPath(new URL('.', import.meta.url))
const packageRoot = join(here, isSource ? '..' : '../..')

/** The source of each program that is bundled to out/main/NAME.js. */
export const entries = {
  cli: 'src-main/cli/main.ts',
  library: 'src-main/library/index.ts',
  worker: 'src-main/worker/main.ts',
  app: 'src-main/app/main.ts',
  'app-engine': 'src-main/app/engine-process.ts',
  'app-worker': 'src-main/app/worker-process.ts',
}

/** What `fork` needs to start one of our programs. */
export function nodeEntry(name: keyof typeof entries): { path: string; execArgv: string[] } {
  if (!isSource) return { path: join(here, `${name}.js`), execArgv: [] }
  return {
    path: join(packageRoot, entries[name]),
    execArgv: ['--import', join(packageRoot, 'node_modules/tsx/dist/loader.mjs')],
  }
}

/** A data file that ships with the package. */
export function resourcePath(...parts: string[]): string {
  return join(packageRoot, 'resources', ...parts)
}

/** A file of the bundled pages or preload. */
export function builtPath(...parts: string[]): string {
  return join(isSource ? join(packageRoot, 'out') : join(here, '..'), ...parts)
}
