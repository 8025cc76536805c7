/**
 * Names the code that computes. A cached value, or a worker's answer, is used only by code of the same name,
 * whatever the version number says. Blocks and their maths are no part of it: they arrive as programs.
 */
import { createHash } from 'node:crypto'
import { existsSync, readFileSync } from 'node:fs'
import { join, posix } from 'node:path'

/** Each name covers these modules, and all that they import. */
const entries = {
  /** From a program, an MLP and a seed to values. */
  values: ['src-main/backends/index', 'src-main/runtime/weights'],
  /** What a cluster's workers do. */
  tasks: [
    'src-main/runtime/tasks/predict',
    'src-main/experiments/training/task',
    ...['pilot', 'piece', 'official'].map((task) => `src-main/truth/tasks/${task}`),
  ],
  /** The sampling and the runs behind a swap's result. */
  swaps: ['src-main/experiments/explain/swap-task'],
}
type Names = Record<keyof typeof entries, string>

/** Set in a build, which has no sources to read. */
declare const BUILT_NUMERICS: Names | undefined

/** These check and word things, and compute nothing. */
const inert = /^src-shared\/(api\/|errors|explain|format)/
const imports = /^(?:import|export) (?!type )[^'=(]*'(.+)'$|\bimport\('(.+?)'\)/gm

function digestOf(root: string, modules: readonly string[]): string {
  const read = (path: string): string => readFileSync(join(root, path), 'utf8').replaceAll('\r', '')
  const { dependencies, devDependencies } = JSON.parse(read('package.json'))
  const versions = Object.entries({ ...dependencies, ...devDependencies })
  const digest = createHash('sha256')
  const reached = new Set(modules)
  for (const module of reached) {
    if (inert.test(module)) continue
    const text = read(`${module}.ts`)
    digest.update(text)
    for (const [, fixed, target = fixed] of text.matchAll(imports)) {
      const local = target.startsWith('.') ? posix.join(module, '..', target) : target.replace('#', 'src-')
      if (local !== target) reached.add(existsSync(join(root, `${local}.ts`)) ? local : `${local}/index`)
      else digest.update(String(versions.find(([name]) => `${target}/`.startsWith(`${name}/`))))
    }
  }
  return digest.digest('hex').slice(0, 12)
}

export function digestOfSources(root: string): Names {
  const names = Object.entries(entries).map(([name, modules]) => [name, digestOf(root, modules)])
  return Object.fromEntries(names)
}

let names = typeof BUILT_NUMERICS === 'object' ? BUILT_NUMERICS : undefined

export function numerics(): Names {
  return (names ??= digestOfSources(join(import.meta.dirname, '../..')))
}
