/** What sampling needs that depends on a network's shape alone, so that one MLP after another can use it. */
import type { Shape } from '#shared/contest/rounds'
import type { Backend } from '../../backends/backend'
import { Design, designDimension } from './design'
import {
  batchRows,
  cpuBatchRows,
  prepareDesignForward,
  prepareSurveyForward,
  type DesignForward,
  type SurveyForward,
} from './forward'
import { prepareRotator, type Rotator } from './rotation'
import { addInto } from './vectors'

export class Rig {
  /** By the rows of a batch. */
  private readonly exact = new Map<number, DesignForward>()

  private constructor(
    readonly backend: Backend,
    readonly shape: Shape,
    readonly design: Design,
    readonly rotator: Rotator,
    readonly survey: SurveyForward,
  ) {}

  static async prepare(backend: Backend, { width, depth }: Shape): Promise<Rig> {
    const shape = { width, depth }
    const dimension = designDimension(width)
    const rotator = await prepareRotator(backend, dimension, width)
    const survey = await prepareSurveyForward(backend, shape, dimension, cpuBatchRows)
    return new Rig(backend, shape, new Design(dimension), rotator, survey)
  }

  /** Room for each layer's sums, then the last layer's sums of squares. */
  noTotals(): Float64Array {
    return new Float64Array((this.shape.depth + 1) * this.shape.width)
  }

  /** The float32 network's totals over some rows of the design and their antipodes. */
  async exactTotals(
    weights: readonly Float32Array[],
    first: Float32Array,
    from: number,
    to: number,
  ): Promise<Float64Array> {
    const { backend, shape, design } = this
    const totals = this.noTotals()
    for (let pair = from; pair < to;) {
      const rows = batchRows(backend, 2 * (to - pair), design.dimension)
      if (!this.exact.has(rows))
        this.exact.set(rows, await prepareDesignForward(backend, shape, design.dimension, rows))
      const points = design.floats(pair, Math.min(rows / 2, to - pair), rows / 2)
      addInto(totals, (await this.exact.get(rows)!.run(weights, { points, first })).totals)
      pair += rows / 2
    }
    return totals
  }

  async dispose(): Promise<void> {
    for (const part of [...this.exact.values(), this.rotator, this.survey]) await part.dispose()
  }
}
