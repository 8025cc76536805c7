/** What the command line and scripts may do, since they already run as the user. No page may call these. */
import { z } from 'zod'
import type { Started } from './job'
import { nameSchema, noInput, queueField, returning } from './method'
import { runRequestSchema } from './runs'
import type { ClusterWorker } from './truth'

export interface Predictions {
  backend: string
  /** Why the harness would use zeros instead. */
  overLimit: string | null
  mlps: {
    name: string
    seed: string
    flops: number
    error: string | null
    /** As [layer][neuron]. */
    means: number[][] | null
  }[]
}

const pathSchema = z.string().max(4096)

export const localMethods = {
  /** Lets the folder's blocks run as the user. */
  trustFolder: returning<null>()(z.object({ folder: pathSchema })),
  /** As `newBlock`, into any folder: by default the one in Whetstone's own. */
  writeBlock: returning<{ path: string; folder: string; trusted: boolean }>()(
    z.object({ name: nameSchema, folder: pathSchema.optional() }),
  ),
  /** A pipeline's means, with no truth and nothing stored. */
  startPredict: returning<Started<'predict', Predictions>>()(
    runRequestSchema.pick({ pipeline: true, suite: true, backend: true }),
  ),
  /** Lends this machine's cores to a cluster, until `endWork`. */
  startWork: returning<Started<'work', ClusterWorker>>()(z.object(queueField).required()),
  endWork: returning<null>()(noInput),
}
