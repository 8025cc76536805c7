import { z } from 'zod'
import { defineTask } from '../../runtime/tasks/task'
import { designDimension } from '../sampling/design'
import { samplerSchema, withSampler } from './held-sampler'

const index = z.int().nonnegative()

export default defineTask({
  input: samplerSchema
    .extend({
      piece: z.object({ wave: index, replicate: index, firstBasis: index, bases: z.int().positive() }),
    })
    .refine(
      ({ mlp, piece }) => piece.firstBasis + piece.bases <= designDimension(mlp.width) / 2,
      'the piece lies outside the design',
    ),
  run: (input, context) => withSampler(input, context, (sampler) => sampler.sample(input.piece)),
})
