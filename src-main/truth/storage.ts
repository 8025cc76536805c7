/** Ground truth in the store: one row for an MLP, and the pieces of its unfinished waves. */
import { parse, stringify } from 'devalue'
import { mlpKey, type Mlp } from '#shared/contest/seeds'
import type { Store } from '../store/store'
import type { Piece } from './sampling/sampler'
import { shippedTally } from './shipped'
import { piecesOf, withWave, type Tally, type Wave } from './tally'

export function loadState<State>(store: Store, key: string): State | undefined {
  const row = store.get<{ state: string }>('SELECT state FROM truths WHERE key = :key', { key })
  return row && parse(row.state)
}

export function saveState(store: Store, key: string, state: object): void {
  store.run('INSERT OR REPLACE INTO truths (key, state) VALUES (:key, :state)', {
    key,
    state: stringify(state),
  })
}

/** The larger of the stored and the shipped one. */
export function loadTally(store: Store, key: string): Tally | undefined {
  const stored = loadState<Tally>(store, key)
  const shipped = shippedTally(key)
  return shipped && shipped.points > (stored?.points ?? 0) ? shipped : stored
}

const samePiece =
  'mlp = :mlp AND wave = :wave AND replicate = :replicate AND first_basis = :firstBasis AND bases = :bases'

export function hasPiece(store: Store, mlp: Mlp, piece: Piece): boolean {
  return (
    store.get(`SELECT 1 FROM truth_pieces WHERE ${samePiece}`, { mlp: mlpKey(mlp), ...piece }) !== undefined
  )
}

/** A piece that arrives twice is kept once. */
export function savePiece(store: Store, mlp: Mlp, piece: Piece, means: Float32Array): void {
  store.run(
    'INSERT OR IGNORE INTO truth_pieces VALUES (:mlp, :wave, :replicate, :firstBasis, :bases, :means)',
    { mlp: mlpKey(mlp), ...piece, means },
  )
}

/**
 * Moves a finished wave into the tally, in one transaction. Another process may have counted a wave of
 * that number first; then its tally stands, and this one's pieces are dropped. If pieces have been deleted
 * meanwhile, the tally stays as it was.
 */
export function countWave(store: Store, mlp: Mlp, before: Tally, wave: Wave): Tally {
  const key = mlpKey(mlp)
  return store.transaction(() => {
    let tally = loadTally(store, key) ?? before
    if (tally.waves === wave.index) {
      const results = piecesOf(mlp, wave).map((piece) => {
        const row = store.get<{ means: ArrayBuffer }>(`SELECT means FROM truth_pieces WHERE ${samePiece}`, {
          mlp: key,
          ...piece,
        })
        return row && new Float32Array(row.means)
      })
      if (!results.every((means) => means !== undefined)) return tally
      tally = withWave(mlp, tally, wave, results)
      saveState(store, key, tally)
    }
    store.run('DELETE FROM truth_pieces WHERE mlp = :key AND wave < :waves', { key, waves: tally.waves })
    return tally
  })
}
