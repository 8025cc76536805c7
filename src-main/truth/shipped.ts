/** Ground truth that comes with the package, one file an MLP. `npm run ship-truth` makes it. */
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { parse, stringify } from 'devalue'
import { resourcePath } from '../paths'
import type { Tally } from './tally'

export function shippedPath(key: string): string {
  return resourcePath('truth', `${key.replaceAll('/', '-')}.json`)
}

export function shippedKeys(): string[] {
  const files = readdirSync(resourcePath('truth')).filter((file) => file.endsWith('.json'))
  return files.map((file) => file.slice(0, -'.json'.length).replaceAll('-', '/'))
}

export function shippedTally(key: string): Tally | undefined {
  const path = shippedPath(key)
  return existsSync(path) ? parse(readFileSync(path, 'utf8')) : undefined
}

/** Rounding to float32 adds about 1e-15 to the MSE. */
export function shippedText(tally: Tally): string {
  return stringify({ ...tally, means: new Float32Array(tally.means), groups: new Float32Array(tally.groups) })
}
