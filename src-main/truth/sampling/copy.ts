/** A cheap, rounded copy of a network: int8 on the CPU, and half precision on a GPU. */
import type { TruthMethod } from '#shared/contest/truth'
import { batchRows, cpuBatchRows } from './forward'
import { codingOf, neuronBlock } from './quantise'
import type { Rig } from './rig'
import type { Survey } from './survey'
import { addInto } from './vectors'

export type CopyMethod = Exclude<TruthMethod, 'float32'>

export interface Copy {
  /** Takes a newly rotated first matrix. */
  setFirst(matrix: Float32Array): Promise<void>
  /** As `Rig.exactTotals`, for whole batches. */
  totals(from: number, to: number): Promise<Float64Array>
  /** The last layer's activations on a batch of the design's rows. */
  lastLayer(firstRow: number): Promise<Float32Array>
  dispose(): Promise<void>
}

interface CopyKind {
  /** For the user who asks for it where `open` gives nothing. */
  needs: string
  open(rig: Rig, weights: readonly Float32Array[], survey: Survey): Promise<Copy | undefined>
}

/** A neuron is left out where the noise that this adds costs less than the time that it saves. */
const negligibleOverDepth = 0.05

export const copies: Record<CopyMethod, CopyKind> = {
  int8: {
    needs: `the cpu back end, two layers, and a width of ${neuronBlock} or more`,
    async open(rig, weights, { layers, variances }) {
      const { backend, shape, design } = rig
      if (backend.name !== 'cpu' || shape.depth < 2 || shape.width < neuronBlock) return undefined
      const { Int8Forward } = await import('./int8-forward')
      const negligible = (negligibleOverDepth * variances.at(-1)!) / shape.depth
      const codings = layers.map((layer) => codingOf(layer, negligible))
      const forward = await Int8Forward.prepare(weights, codings, design.dimension, cpuBatchRows)
      return {
        setFirst: (matrix) => forward.setFirst(matrix),
        async totals(from, to) {
          const totals = rig.noTotals()
          for (let pair = from; pair < to; pair += cpuBatchRows / 2)
            addInto(totals, await forward.totals(design.bytes(pair, cpuBatchRows / 2, true)))
          return forward.decode(totals)
        },
        lastLayer: (firstRow) => forward.lastLayer(design.bytes(firstRow, cpuBatchRows, false)),
        dispose: () => forward.dispose(),
      }
    },
  },

  float16: {
    needs: 'the gpu back end, on a GPU with half precision',
    async open(rig, weights, { layers }) {
      const { backend, design } = rig
      const peaks = layers.map((layer) => Math.max(...layer.peaks))
      const network = await backend.openHalfNetwork?.({ weights, peaks, dimension: design.dimension })
      if (!network) return undefined
      const mostPairs = batchRows(backend, Infinity, design.dimension) / 2
      return {
        setFirst: (matrix) => network.setFirst(matrix),
        async totals(from, to) {
          const totals = rig.noTotals()
          for (let pair = from; pair < to; pair += mostPairs)
            addInto(totals, await network.totals(design.bytes(pair, Math.min(mostPairs, to - pair), true)))
          return totals
        },
        lastLayer: (firstRow) => network.lastLayer(design.bytes(firstRow, cpuBatchRows, false)),
        dispose: () => network.dispose(),
      }
    },
  },
}
