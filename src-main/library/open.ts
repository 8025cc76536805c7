import { methods } from '#shared/api'
import type { Started } from '#shared/api/job'
import { openEngine } from '../api/engine'
import type { Following } from '../api/following'
import { lendBlocks } from '../own-blocks/index'
import type { Whetstone, WhetstoneOptions } from './whetstone'

export function openWhetstone({ blocks = [], ...options }: WhetstoneOptions = {}): Whetstone {
  lendBlocks(blocks)
  const { call, finish, subscribe, close } = openEngine(options)
  subscribe((event) => event.type === 'notice' && process.emitWarning(event.message))
  const entries = Object.keys(methods).map((name) => {
    const job = /^start(.)(.*)$/.exec(name)
    if (!job) return [name, (input = {}) => call(name, input)]
    const wait = (input = {}, following?: Following): Promise<unknown> =>
      finish(call(name, input) as Promise<Started<string, unknown>>, following)
    return [job[1].toLowerCase() + job[2], wait]
  })
  return { ...Object.fromEntries(entries), close }
}
