import type { TileSize } from '../plan/tile-store'

/** gpu.js computes indices in float32, which counts exactly only this far. */
export const MAX_ELEMENTS = 2 ** 24
/** A shader binds eight storage buffers, and one is its result. */
export const MAX_ARRAYS = 7

export interface Tuning {
  tileSize: TileSize
  /** The host is through so many elements sooner than a kernel has started. */
  small: number
}

/** An array that is left whole has under twice a tile's elements, well within `MAX_ELEMENTS`. */
export const TUNING: Tuning = { tileSize: { elements: 2 ** 22, rows: 1 }, small: 2 ** 15 }
