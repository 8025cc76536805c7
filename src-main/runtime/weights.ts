import { mlpKey, type Mlp } from '#shared/contest/seeds'
import { generateWeights } from '#shared/contest/weights'

interface Held {
  key: string
  weights: Float32Array[]
  /** How many may still read them. With none, the next MLP's go in their place. */
  readers: number
}

let latest: Held | undefined

async function hold(mlp: Mlp): Promise<Held> {
  const key = mlpKey(mlp)
  if (latest?.key !== key) {
    const spare = latest?.readers === 0 ? latest.weights : []
    latest = undefined
    const { source } = mlp
    const weights =
      source.kind === 'file'
        ? await (await import('../files/stored-weights')).readStoredWeights(source, mlp)
        : generateWeights(mlp, spare)
    latest = { key, weights, readers: 0 }
  }
  latest.readers++
  return latest
}

/** One `[in][out]` matrix a layer, to be read only. A process keeps those of the last MLP that it was asked for. */
export async function weightsOf(mlp: Mlp): Promise<readonly Float32Array[]> {
  return (await hold(mlp)).weights
}

/** The same, for `work` alone. New memory for every MLP would add half to the time that they take. */
export async function withWeights<Result>(
  mlp: Mlp,
  work: (weights: readonly Float32Array[]) => Promise<Result>,
): Promise<Result> {
  const held = await hold(mlp)
  return work(held.weights).finally(() => held.readers--)
}
