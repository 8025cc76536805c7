import { z } from 'zod'
import { mlpSchema } from '#shared/contest/seeds'
import { truthGroupCount } from '#shared/contest/truth'
import { Generator } from '#shared/random/generator'
import { backendFor, backendSchema } from '../../runtime/tasks/backend'
import { defineTask } from '../../runtime/tasks/task'
import { batchRows, preparePlainForward } from '../sampling/forward'
import { addInto } from '../sampling/vectors'
import { weightsOf } from '../../runtime/weights'

const wide = z.string().regex(/^\d{1,39}$/)

/** Forwards the next samples of a stream, and returns their totals and where the stream then stands. */
export default defineTask({
  input: z.object({
    mlp: mlpSchema,
    backend: backendSchema,
    generator: z.object({ state: wide, increment: wide, spare: z.uint32().nullable() }),
    samples: z
      .int()
      .min(1)
      .max(2 ** 20),
  }),
  async run({ mlp, samples, ...input }, context) {
    const { width, depth } = mlp
    const backend = await backendFor(input.backend, context)
    const weights = await weightsOf(mlp)
    const generator = new Generator(input.generator)
    const rows = batchRows(backend, samples, width)
    const [sums, squares, groups] = [depth, depth, truthGroupCount].map(
      (count) => new Float64Array(count * width),
    )
    const forward = await preparePlainForward(backend, mlp, rows)
    try {
      for (let done = 0; done < samples; done += rows) {
        // Rows of zeros fill the last batch, and add nothing to any sum.
        const points = new Float32Array(rows * width)
        points.set(generator.standardNormal(Math.min(rows, samples - done) * width, 'float32'))
        const batch = await forward.run(weights, { points })
        addInto(sums, batch.sums)
        addInto(squares, batch.squares)
        addInto(groups, batch.groups)
      }
    } finally {
      await forward.dispose()
    }
    return { sums, squares, groups, generator: generator.state }
  },
})
