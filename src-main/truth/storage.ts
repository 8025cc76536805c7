/** Ground truth in the store: one row for an MLP, and the pieces of its unfinished waves. */
import { crc32 } from 'node:zlib'
import { parse, stringify } from 'devalue'
import { mlpKey, type Mlp } from '#shared/contest/seeds'
import type { Store } from '../store/store'
import type { Piece } from './sampling/sampler'
import { shippedTally } from './shipped'
import { piecesOf, withWave, type Tally, type Wave } from './tally'

interface Checked {
  bytes: ArrayBuffer
  /** Null in rows from before there were checksums. */
  checksum: number | null
}

const isSound = ({ bytes, checksum }: Checked): boolean =>
  checksum === null || checksum === crc32(new Uint8Array(bytes))

/** One that is damaged is dropped, and so is baked again. */
export function loadState<State>(store: Store, key: string): State | undefined {
  const row = store.get<Checked>(
    'SELECT CAST(state AS BLOB) AS bytes, checksum FROM truths WHERE key = :key',
    { key },
  )
  if (!row) return undefined
  try {
    if (isSound(row)) return parse(Buffer.from(row.bytes).toString())
  } catch {
    // Damage that no checksum showed.
  }
  store.ifPossible(() => deleteState(store, key))
  return undefined
}

export function saveState(store: Store, key: string, state: object): void {
  const text = stringify(state)
  store.run('REPLACE INTO truths (key, state, checksum) VALUES (:key, :text, :checksum)', {
    ...{ key, text },
    checksum: crc32(text),
  })
}

/** With the pieces of its unfinished waves. */
export function deleteState(store: Store, key: string): void {
  store.run('DELETE FROM truths WHERE key = :key', { key })
  store.run('DELETE FROM truth_pieces WHERE mlp = :key', { key })
}

/** The larger of the stored and the shipped one. */
export function loadTally(store: Store, key: string): Tally | undefined {
  const stored = loadState<Tally>(store, key)
  const shipped = shippedTally(key)
  return shipped && shipped.points > (stored?.points ?? 0) ? shipped : stored
}

const samePiece =
  'mlp = :mlp AND wave = :wave AND replicate = :replicate AND first_basis = :firstBasis AND bases = :bases'

/** One that is damaged is dropped, and so is sampled again. */
function loadPiece(store: Store, mlp: Mlp, piece: Piece): Float32Array | undefined {
  const which = { mlp: mlpKey(mlp), ...piece }
  const row = store.get<Checked>(
    `SELECT means AS bytes, checksum FROM truth_pieces WHERE ${samePiece}`,
    which,
  )
  if (row && isSound(row)) return new Float32Array(row.bytes)
  if (row) store.run(`DELETE FROM truth_pieces WHERE ${samePiece}`, which)
  return undefined
}

export function hasPiece(store: Store, mlp: Mlp, piece: Piece): boolean {
  return loadPiece(store, mlp, piece) !== undefined
}

/** A piece that arrives twice is kept once. */
export function savePiece(store: Store, mlp: Mlp, piece: Piece, means: Float32Array): void {
  store.run(
    'INSERT OR IGNORE INTO truth_pieces VALUES (:mlp, :wave, :replicate, :firstBasis, :bases, :means, :checksum)',
    { mlp: mlpKey(mlp), ...piece, means, checksum: crc32(means) },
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
      const results = piecesOf(mlp, wave).map((piece) => loadPiece(store, mlp, piece))
      if (!results.every((means) => means !== undefined)) return tally
      tally = withWave(mlp, tally, wave, results)
      saveState(store, key, tally)
    }
    store.run('DELETE FROM truth_pieces WHERE mlp = :key AND wave < :waves', { key, waves: tally.waves })
    return tally
  })
}
