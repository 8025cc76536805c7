/** The task that reads a file of a user's own networks through, to check each and to name it by its weights. */
import { z } from 'zod'
import { layouts } from '#shared/contest/seeds'
import { digestOfWeights } from '../../files/digest'
import { withNetworks } from '../../files/networks'
import { defineTask } from '../../runtime/tasks/task'

export default defineTask({
  input: z.object({ path: z.string(), layout: z.enum(layouts).optional() }),
  /** With no layout given or shown, nothing is read. */
  run: ({ path, layout: given }, { progress }) =>
    withNetworks(path, async ({ width, depth, count, layout: shown, read, verify }) => {
      const layout = given ?? shown ?? null
      const digests: string[] = []
      await verify()
      for (let index = 0; layout && index < count; index++) {
        progress({ fraction: index / count, label: `Reading ${path}: network ${index + 1} of ${count}` })
        digests.push(digestOfWeights(await read(index, layout)))
      }
      return { width, depth, layout, digests }
    }),
})
