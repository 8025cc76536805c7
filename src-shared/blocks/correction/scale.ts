import { z } from 'zod'

/** The write-up's constant, fitted on 13 seeds of its own at 256×32. */
export const scaleParameter = z
  .number()
  .min(0)
  .max(2)
  .default(0.99187)
  .meta({
    title: 'Scale',
    description: 'About 0.992 suits the readout at 256×32, and 0.998 at 1024×16.',
    range: [0.97, 1.01],
  })
