import { sizeOf, type Attributes } from '#shared/array/program'
import { Generator } from '#shared/random/generator'
import type { Data, RunInput } from '../backend'

const SKIPPED_AT_ONCE = 2 ** 20

/** One run's `default_rng`. Draws are asked for in order, and those that no wanted node needs are skipped. */
export class Draws {
  private generator?: Generator
  private taken = 0

  constructor(private readonly seed: RunInput['seed']) {}

  normal({ shape, dtype, earlier }: Attributes['normal'], place?: Data): Data {
    if (!this.generator || this.taken > earlier.length) {
      this.generator = Generator.fromSeed(this.seed)
      this.taken = 0
    }
    for (const skipped of earlier.slice(this.taken)) {
      for (let left = skipped.count; left > 0; left -= SKIPPED_AT_ONCE) {
        this.generator.standardNormal(Math.min(left, SKIPPED_AT_ONCE), skipped.dtype)
      }
    }
    this.taken = earlier.length + 1
    if (!place) return this.generator.standardNormal(sizeOf(shape), dtype)
    this.generator.fillNormal(place)
    return place
  }
}
