import { z } from 'zod'

/** A number that a user's formula may use. */
export const knob = (name: string, value: number): z.ZodDefault<z.ZodNumber> =>
  z
    .number()
    .min(-1e9)
    .max(1e9)
    .default(value)
    .meta({
      title: name,
      description: 'A number for the formula, which can be dragged, swept and fitted.',
      range: [-2, 2],
    })
