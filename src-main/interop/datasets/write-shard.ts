/** The task that writes MLPs and their truth as one Parquet file, laid out as `whest dataset bake` does. */
import { fileWriter, ParquetWriter } from 'hyparquet-writer'
import { z } from 'zod'
import type { Shape } from '#shared/contest/rounds'
import { mlpSchema } from '#shared/contest/seeds'
import { checksumOf, ownFile } from '../../files/parquet/shard'
import { defineTask } from '../../runtime/tasks/task'
import { rowsOf } from '../../truth/sampling/vectors'
import { appendWeights } from './weights-column'

type SchemaElement = ParquetWriter['schema'][number]

const rowSchema = z.object({
  mlp: mlpSchema,
  /** The value of the `mlp_seed` column. */
  seed: z.string(),
  name: z.string(),
  means: z.instanceof(Float32Array),
  finalVariance: z.number(),
  samples: z.number(),
})

/** A row group is written and read whole, so it holds about this many weights, or else one MLP. */
const weightsInGroup = 2 ** 21
const mostRowsInGroup = 256

function floatLists(name: string, levels: number): SchemaElement[] {
  if (levels === 0) return [{ name, type: 'FLOAT', repetition_type: 'OPTIONAL' }]
  return [
    { name, repetition_type: 'OPTIONAL', num_children: 1, converted_type: 'LIST' },
    { name: 'list', repetition_type: 'REPEATED', num_children: 1 },
    ...floatLists('element', levels - 1),
  ]
}

const text = { type: 'BYTE_ARRAY', converted_type: 'UTF8', repetition_type: 'OPTIONAL' } as const
const schema: SchemaElement[] = [
  { name: 'schema', num_children: 8 },
  { name: 'mlp_id', type: 'INT32', repetition_type: 'OPTIONAL' },
  { name: 'mlp_name', ...text },
  { name: 'mlp_seed', type: 'INT64', repetition_type: 'OPTIONAL' },
  ...floatLists('weights', 3),
  ...floatLists('all_layer_means', 2),
  ...floatLists('final_means', 1),
  { name: 'avg_variance', type: 'DOUBLE', repetition_type: 'OPTIONAL' },
  { name: 'sampling_budget_breakdown', ...text },
]

/** What tells Python's `datasets` that the lists are arrays of a fixed shape. */
function features({ width, depth }: Shape): string {
  const value = (dtype: string): object => ({ dtype, _type: 'Value' })
  const features = {
    mlp_id: value('int32'),
    mlp_name: value('string'),
    mlp_seed: value('int64'),
    weights: { shape: [depth, width, width], dtype: 'float32', _type: 'Array3D' },
    all_layer_means: { shape: [depth, width], dtype: 'float32', _type: 'Array2D' },
    final_means: { feature: value('float32'), length: width, _type: 'List' },
    avg_variance: value('float64'),
    sampling_budget_breakdown: value('string'),
  }
  return JSON.stringify({ info: { features } })
}

/** The harness adds up these fields of each row. Our sampling is not metered, so they are zero. */
function breakdown(samples: number): string {
  return JSON.stringify({ flops_used: 0, flopscope_overhead_time_s: 0, equivalent_samples: samples })
}

export default defineTask({
  input: z.object({ path: z.string(), rows: z.array(rowSchema).min(1) }),
  async run({ path, rows }, { progress }) {
    const { width, depth } = rows[0].mlp
    const kvMetadata = [
      { key: 'huggingface', value: features(rows[0].mlp) },
      { key: ownFile.checksumsKey, value: rows.map((row, id) => checksumOf({ ...row, id })).join(' ') },
    ]
    // Random floats do not compress.
    const writer = new ParquetWriter({
      writer: fileWriter(path),
      schema,
      codec: 'UNCOMPRESSED',
      statistics: false,
      kvMetadata,
      createdBy: ownFile.createdBy,
    })
    const groupSize = Math.min(mostRowsInGroup, Math.ceil(weightsInGroup / (depth * width * width)))
    for (let first = 0; first < rows.length; first += groupSize) {
      progress({ fraction: first / rows.length, label: `Writing MLP ${first + 1} of ${rows.length}` })
      const group = rows.slice(first, first + groupSize)

      const means = group.map((row) => rowsOf(row.means, width).map((layer) => [...layer]))
      const columns = {
        mlp_id: group.map((_, index) => first + index),
        mlp_name: group.map(({ name }) => name),
        mlp_seed: group.map(({ seed }) => BigInt(seed)),
        all_layer_means: means,
        final_means: means.map((layers) => layers[depth - 1]),
        avg_variance: group.map(({ finalVariance }) => finalVariance),
        sampling_budget_breakdown: group.map(({ samples }) => breakdown(samples)),
      }
      const columnData = Object.entries(columns).map(([name, data]) => ({
        name,
        data,
        encoding: 'PLAIN' as const,
      }))
      await writer.write({ columnData, rowGroupSize: groupSize })
      const weights = await appendWeights(
        writer,
        group.map(({ mlp }) => mlp),
      )
      const written = writer.row_groups.at(-1)!
      // In the schema's order, after the seed.
      written.columns.splice(3, 0, weights)
      written.total_compressed_size = written.total_byte_size += weights.meta_data!.total_compressed_size
    }
    await writer.finish()
    return null
  },
})
