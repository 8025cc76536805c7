/** `--fresh`, which judges tuned numbers on MLPs that had no part in choosing them. */
import { Option, type Command } from 'commander'
import type { Comparison, FreshRequest } from '#shared/api/experiments'
import { countArgument } from './options'
import type { Session } from './session'

export interface FreshOptions {
  fresh?: boolean
  freshMlps?: number
  queue?: string
}

export function addFreshOptions(command: Command, description: string): Command {
  return command
    .option('--fresh', description)
    .addOption(
      new Option('--fresh-mlps <n>', 'as --fresh, on this many MLPs')
        .argParser(countArgument)
        .implies({ fresh: true }),
    )
}

export async function onFreshMlps(
  { call, finish }: Session,
  contenders: FreshRequest['contenders'],
  { freshMlps: count, queue }: FreshOptions,
): Promise<Comparison> {
  const { runIds } = await finish(call('startFreshRuns', { contenders, count, queue }))
  return call('compare', { runIds })
}
