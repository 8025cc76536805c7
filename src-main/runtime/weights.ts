import { mlpKey, type Mlp } from '#shared/contest/seeds'
import { generateWeights } from '#shared/contest/weights'

let latest: { key: string; weights: Float32Array[] } | undefined

/** One `[in][out]` matrix a layer, to be read only. A process keeps those of the last MLP that it was asked for. */
export async function weightsOf(mlp: Mlp): Promise<readonly Float32Array[]> {
  const key = mlpKey(mlp)
  if (latest?.key !== key) {
    latest = undefined
    const { source } = mlp
    const weights =
      source.kind === 'file'
        ? await (await import('../files/stored-weights')).readStoredWeights(source, mlp)
        : generateWeights(mlp)
    latest = { key, weights }
  }
  return latest.weights
}
