import type { Shape } from '#shared/contest/rounds'
import type { FileSource } from '#shared/contest/seeds'
import { UserError } from '#shared/errors'
import { digestOfWeights } from './digest'

async function read({ path, row, layout }: FileSource, shape: Shape): Promise<Float32Array[]> {
  if (layout) return (await import('./networks')).withNetworks(path, (networks) => networks.read(row, layout))
  const { openShardAt, readWeights } = await import('./parquet/shard')
  return (await readWeights(await openShardAt(path), { first: row, count: 1 }, shape, (layers) => layers))[0]
}

/** The weights of an MLP that has no seed to make them from. They are those that its key names, or none. */
export async function readStoredWeights(source: FileSource, shape: Shape): Promise<Float32Array[]> {
  const layers = await read(source, shape)
  if (digestOfWeights(layers) !== source.digest)
    throw new UserError(`${source.path} changed while it was in use. Start again, to use it as it is now.`)
  return layers
}
