/** The task that reads a row group's weights, to tell which are those that their seeds give. */
import { z } from 'zod'
import { shapeSchema } from '#shared/contest/rounds'
import { mlpSchema } from '#shared/contest/seeds'
import { generateWeights } from '#shared/contest/weights'
import { bytesOf } from '../../files/arrays'
import { digestOfWeights } from '../../files/digest'
import { openShardAt, readWeights, type Shard } from '../../files/parquet/shard'
import { defineTask } from '../../runtime/tasks/task'

const claimSchema = z.object({
  shape: shapeSchema,
  /** A row of the shard. */
  first: z.int(),
  /** For that row and those after it in its group: the MLP that its seed gives, if any. */
  seeded: z.array(mlpSchema.nullable()),
})
export type Claim = z.output<typeof claimSchema>

/** For each row, null if its weights are its seed's, and otherwise their digest. */
export function digestsOfUnseeded(shard: Shard, { shape, first, seeded }: Claim): Promise<(string | null)[]> {
  return readWeights(shard, { first, count: seeded.length }, shape, (layers, index) => {
    const mlp = seeded[index]
    const isSeeded =
      mlp && generateWeights(mlp).every((layer, at) => bytesOf(layer).equals(bytesOf(layers[at])))
    return isSeeded ? null : digestOfWeights(layers)
  })
}

export default defineTask({
  input: claimSchema.extend({ path: z.string() }),
  run: async (claim) => digestsOfUnseeded(await openShardAt(claim.path), claim),
})
