/** What travels through the queue: the name of a task and its input, as data. */
import { hash } from 'node:crypto'
import { parse, stringify } from 'devalue'
import { z } from 'zod'
import { mlpSchema } from '#shared/contest/seeds'
import { UserError } from '#shared/errors'
import { parseOrExplain } from '#shared/explain'
import type { TaskName } from '../tasks/index'
import { numerics } from '../numerics'

/** Each build that computes differently has its own queue, so that a worker never computes something other than what was meant. */
export const queueName = `whetstone-${numerics().tasks}`

const sharedTasks = [
  'truthPilot',
  'truthPiece',
  'truthOfficial',
  'predict',
  'learn',
] as const satisfies TaskName[]
const maxJobLength = 64 * 2 ** 20

/** Only tasks that compute from seeds are shared: a job can make no worker read a file. */
const sharedTaskSchema = z.object({
  name: z.enum(sharedTasks),
  input: z.looseObject({
    mlp: mlpSchema.refine(({ source }) => source.kind !== 'file', 'a job may not name a file'),
    files: z.never('a job may not name a file').optional(),
  }),
})

export function isShared(name: TaskName, input: unknown): boolean {
  return sharedTaskSchema.safeParse({ name, input }).success
}

/** Equal tasks get equal ids, so one that is sent again is not queued twice. */
export function encodeJob(name: TaskName, input: unknown): { id: string; data: string } {
  const data = stringify(input)
  if (data.length > maxJobLength) throw new UserError('The pipeline is too large to send to a cluster.')
  return { id: `${name}-${hash('sha256', data)}`, data }
}

export function decodeJob(name: string, data: unknown): z.output<typeof sharedTaskSchema> {
  const text = parseOrExplain(z.string().max(maxJobLength), data, 'Bad job')
  return parseOrExplain(sharedTaskSchema, { name, input: parse(text) }, 'Bad job')
}

export { stringify as encodeResult, parse as decodeResult }
