/** A cheap, rounded copy of a network: int8 on the CPU, and half precision on a GPU. */
import type { TruthMethod } from '#shared/contest/truth'
import { HIDDEN_HALF_PRECISION } from '../../backends/backend'
import { batchRows, cpuBatchRows } from './forward'
import { channelBlock } from './int8/coding'
import type { Rig } from './rig'
import type { Survey } from './survey'
import { addInto } from './vectors'

export type CopyMethod = Exclude<TruthMethod, 'float32'>

export interface Copy {
  /** It comes in so many variants, which are rounded differently. Their mean is closer than any one. */
  variants: number
  /** Takes a newly rotated first matrix. */
  setFirst(matrix: Float32Array): Promise<void>
  /** As `Rig.exactTotals`, for whole blocks. */
  totals(from: number, to: number, variant: number): Promise<Float64Array>
  /** The last layer's activations on the survey's first batch. */
  lastLayer(variant: number): Promise<Float32Array>
  dispose(): Promise<void>
}

interface CopyKind {
  /** For the user who asks for it where `open` gives nothing. */
  needs: string
  open(rig: Rig, weights: readonly Float32Array[], survey: Survey): Promise<Copy | undefined>
}

export const copies: Record<CopyMethod, CopyKind> = {
  int8: {
    needs: `the cpu back end, two layers, and a width of ${channelBlock} or more`,
    async open(rig, weights, survey) {
      const { backend, shape } = rig
      if (backend.name !== 'cpu' || shape.depth < 2 || shape.width < channelBlock) return undefined
      return (await import('./int8/network')).openInt8(rig, weights, survey)
    },
  },

  float16: {
    needs: `the gpu back end, on a GPU with half precision. ${HIDDEN_HALF_PRECISION}`,
    async open(rig, weights, { layers }) {
      const { backend, design } = rig
      const peaks = layers.map((layer) => Math.max(0, ...layer.peaks))
      const network = await backend.openHalfNetwork?.({ weights, peaks, dimension: design.dimension })
      if (!network) return undefined
      const mostPairs = batchRows(backend, Infinity, design.dimension) / 2
      return {
        variants: 1,
        setFirst: (matrix) => network.setFirst(matrix),
        async totals(from, to) {
          const totals = rig.noTotals()
          for (let pair = from; pair < to; pair += mostPairs)
            addInto(totals, await network.totals(design.bytes(pair, Math.min(mostPairs, to - pair), true)))
          return totals
        },
        lastLayer: () => network.lastLayer(design.bytes(0, cpuBatchRows / 2, true)),
        dispose: () => network.dispose(),
      }
    },
  },
}
