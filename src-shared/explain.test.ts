import { expect, test } from 'vitest'
import { z } from 'zod'
import { parseOrExplain } from './explain'

const kinds = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('seed') }),
  z.object({ kind: z.literal('list') }),
])

test.for<[z.ZodType, unknown, string]>([
  [z.object({ run_config: z.object({}) }), {}, 'run_config is missing'],
  [z.object({}), [], 'it must be a set of named fields, not a list'],
  [z.object({ rows: z.array(z.int()) }), { rows: [1, 1.5] }, 'rows.1 must be a whole number, not 1.5'],
  [z.object({ rows: z.number() }), { rows: '5' }, 'rows must be a number, not "5"'],
  [z.object({ rows: z.number() }), { rows: NaN }, 'rows must be a number, not NaN'],
  [z.object({ repeats: z.int().max(1000) }), { repeats: 1e6 }, 'repeats must be at most 1000, not 1000000'],
  [z.object({ floor: z.number().positive() }), { floor: 0 }, 'floor must be more than 0, not 0'],
  [z.object({ rows: z.int().multipleOf(2) }), { rows: 3 }, 'rows must be a multiple of 2, not 3'],
  [z.object({ name: z.string().max(2) }), { name: 'abc' }, 'name must hold at most 2 characters'],
  [z.object({ runs: z.array(z.int()).min(1) }), { runs: [] }, 'runs is empty'],
  [z.object({ on: z.enum(['cpu', 'gpu']) }), { on: 'tpu' }, 'on must be "cpu" or "gpu", not "tpu"'],
  [z.object({ mlps: kinds }), { mlps: { kind: 'x' } }, 'mlps.kind must be "seed" or "list"'],
  [
    z.object({ seed: z.string().regex(/^\d+$/) }),
    { seed: 'x'.repeat(99) },
    `seed cannot be "${'x'.repeat(59)}…`,
  ],
  [
    z.strictObject({ parameters: z.object({}), type: z.string() }),
    { paramters: {}, type: '' },
    'it has no field "paramters". Its fields are: parameters, type',
  ],
  [z.object({ path: z.string().min(1, 'give a path') }), { path: '' }, 'give a path (at path)'],
])('%# is said plainly', ([schema, value, sentence]) => {
  expect(() => parseOrExplain(schema, value, 'Bad')).toThrow(`Bad: ${sentence}.`)
})
