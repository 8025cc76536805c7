import { z } from 'zod'

/** The layer at which a step steers the samples towards an anchor. */
export const layerParameter = (usual: number, whenShallower: string): z.ZodDefault<z.ZodInt> =>
  z
    .int()
    .min(1)
    .max(256)
    .default(usual)
    .meta({
      title: 'Layer',
      description: `A deeper layer corrects more of the noise, but the anchor costs more and errs more there. Counted from 1. ${whenShallower}`,
      range: [1, 32],
      sizesBill: true,
    })
