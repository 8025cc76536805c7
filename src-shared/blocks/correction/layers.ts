import { z } from 'zod'

/** Where a step acts, for `layersIn`. */
export const layersParameter = z.coerce.string().max(200).default('').meta({
  title: 'Layers',
  description: 'Counted from 1, as in "2-4, 8, last". Leave it empty for all.',
})
