/** Brings one MLP's tally to a target, with as many pieces in flight as its share of the workers. */
import { setMaxListeners } from 'node:events'
import { mlpKey, type Mlp } from '#shared/contest/seeds'
import { UserError } from '#shared/errors'
import { Arrivals } from './arrivals'
import type { Baker } from './baker'
import type { Piece } from './sampling/sampler'
import { countWave, hasPiece, loadTally, savePiece } from './storage'
import { comingWaves, emptyTally, piecesOf, pointsIn, pointsWanted, type Tally, type Target } from './tally'
import type { PilotReport } from './tasks/pilot'

const mostPilots = 8

/** Every worker needs the pilot's work for itself, so they do it at the same time, and the first reports. */
export async function pilotOf(
  { runner, backend, method, signal }: Omit<Baker, 'share' | 'report'>,
  mlp: Mlp,
  workers: number,
  isTimed = false,
): Promise<PilotReport> {
  const report = await Promise.race(
    Array.from({ length: Math.min(mostPilots, workers) }, (_, turn) =>
      runner.run('truthPilot', { mlp, backend, method, turn, isTimed }, { signal, affinity: mlpKey(mlp) }),
    ),
  )
  if (!report.variances.every(Number.isFinite))
    throw new UserError(`The activations of MLP ${mlpKey(mlp)} are not finite.`)
  return report
}

export async function bakeFast(baker: Baker, mlp: Mlp, target: Target): Promise<Tally> {
  const { store, runner, backend, method, signal } = baker
  let tally =
    loadTally(store, mlpKey(mlp)) ?? emptyTally(mlp, (await pilotOf(baker, mlp, baker.share())).variances)
  const finished = new Map<string, Piece>()
  const inFlight = new Set<string>()
  const arrivals = new Arrivals<[Piece, Float32Array]>()
  const nameOf = ({ wave, replicate, firstBasis, bases }: Piece): string =>
    `${wave} ${replicate} ${firstBasis} ${bases}`
  const ended = new AbortController()
  const options = { signal: AbortSignal.any([signal, ended.signal]), affinity: mlpKey(mlp) }
  setMaxListeners(0, options.signal)

  // A cluster's worker finds its next piece waiting. Here it would go to whoever is free, at the cost of a set-up.
  const room = (): number => (baker.isLocal ? 1 : 2) * baker.share()

  function isFinished(piece: Piece): boolean {
    const name = nameOf(piece)
    if (!finished.has(name) && !inFlight.has(name) && hasPiece(store, mlp, piece)) finished.set(name, piece)
    return finished.has(name)
  }

  async function sample(piece: Piece): Promise<[Piece, Float32Array]> {
    inFlight.add(nameOf(piece))
    const means = await runner.run('truthPiece', { mlp, backend, method, piece }, options)
    if (!(
      means instanceof Float32Array &&
      means.length === tally.means.length &&
      means.every(Number.isFinite)
    ))
      throw new UserError(`A worker returned a bad piece of ground truth for MLP ${mlpKey(mlp)}.`)
    return [piece, means]
  }

  /** Only a finished wave waits for the disk, which takes longer than a small piece. */
  function save(results: [Piece, Float32Array][]): void {
    store.quickTransaction(() => {
      for (const [piece, means] of results) {
        if (piece.wave >= tally.waves) savePiece(store, mlp, piece, means)
        inFlight.delete(nameOf(piece))
      }
    })
  }

  function startPieces(most: number): void {
    for (const wave of comingWaves(mlp, tally, target))
      for (const piece of piecesOf(mlp, wave)) {
        if (inFlight.size >= most) return
        if (!isFinished(piece) && !inFlight.has(nameOf(piece))) arrivals.expect(sample(piece))
      }
  }

  function report(): void {
    const bases = [...finished.values()].reduce((total, piece) => total + piece.bases, 0)
    const uncounted = pointsIn(mlp, bases)
    const left = Math.max(0, pointsWanted(mlp, tally, target) - uncounted)
    baker.report(mlp, tally.points + uncounted, left)
  }

  try {
    for (;;) {
      const [wave] = comingWaves(mlp, tally, target)
      if (!wave) return tally
      if (piecesOf(mlp, wave).every(isFinished)) {
        tally = countWave(store, mlp, tally, wave)
        for (const [name, piece] of finished)
          if (piece.wave < Math.max(tally.waves, wave.index + 1)) finished.delete(name)
        continue
      }
      startPieces(room())
      report()
      if (inFlight.size === 0) continue
      const results = await arrivals.take()
      // First, so that no worker waits for the store.
      startPieces(room() + results.length)
      save(results)
    }
  } finally {
    // Pieces that were started early may not be needed after all.
    ended.abort()
  }
}
