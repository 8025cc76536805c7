/** Ground truth that comes with the package, one file an MLP. `npm run ship-truth` makes it. */
import { existsSync, readFileSync } from 'node:fs'
import { parse, stringify } from 'devalue'
import { mlpKey, type Mlp } from '#shared/contest/seeds'
import { resourcePath } from '../paths'
import type { Tally } from './tally'

export function shippedPath(mlp: Mlp): string {
  return resourcePath('truth', `${mlpKey(mlp).replaceAll('/', '-')}.json`)
}

export function shippedTally(mlp: Mlp): Tally | undefined {
  const path = shippedPath(mlp)
  return existsSync(path) ? parse(readFileSync(path, 'utf8')) : undefined
}

/** Rounding to float32 adds about 1e-15 to the MSE. */
export function shippedText(tally: Tally): string {
  return stringify({ ...tally, means: new Float32Array(tally.means), groups: new Float32Array(tally.groups) })
}
