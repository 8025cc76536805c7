/** `--fresh`, which judges tuned numbers on MLPs that had no part in choosing them. */
import { Option } from 'commander'
import type { Comparison, FreshRequest } from '#shared/api/experiments'
import { countArgument } from './options'
import type { Session } from './session'

export interface FreshOptions {
  fresh?: number | true
  queue?: string
}

export function freshOption(description: string): Option {
  return new Option('--fresh [mlps]', description).argParser(countArgument)
}

export async function onFreshMlps(
  { call, finish }: Session,
  contenders: FreshRequest['contenders'],
  { fresh, queue }: FreshOptions,
): Promise<Comparison> {
  const count = fresh === true ? undefined : fresh
  const { runIds } = await finish(call('startFreshRuns', { contenders, count, queue }))
  return call('compare', { runIds })
}
