/** What the steps that choose neurons from a pilot run have in common. */
import { z } from 'zod'
import type { Tensor } from '../../array'
import { UserError } from '../../errors'
import { pilotMoments } from '../../maths/selection'
import type { Samples } from '../ports'

export const thresholdParameter = (description: string): z.ZodDefault<z.ZodNumber> =>
  z
    .number()
    .min(1)
    .max(10)
    .default(3.75)
    .meta({ title: 'Threshold', description, range: [2, 6], sizesBill: true })

export function pilotAt(
  { preActivations }: Samples,
  layer: number,
  width: number,
): { v: Tensor; alpha: Tensor } {
  const z = preActivations[layer]
  if (z.shape[1] !== width) throw new UserError('Input "pilot" needs a forward pass that drops no neurons.')
  return pilotMoments({ z })
}
