import type { Command } from 'commander'
import { formatCount } from '#shared/format'
import { countArgument } from '../options'
import { print, type JsonOption } from '../output'
import { withEngine } from '../session'

export default function worker(command: Command): void {
  command
    .description('work for a cluster until stopped: bakes, runs and sweeps that were started with --queue')
    .requiredOption('--queue <url>', 'the Valkey or Redis server, such as redis://HOST:6379')
    .option('--cores <n>', 'how many cores to use (default: all)', countArgument)
    .action(async (options: JsonOption & { queue: string; cores?: number }) => {
      const { name, tasksDone } = await withEngine(
        ({ call, finish }) =>
          finish(call('startWork', { queue: options.queue }), () => void call('endWork', {})),
        options,
      )
      print(
        options,
        { name, tasks_done: tasksDone },
        () => `Stopped after ${formatCount(tasksDone, 'task')}.`,
      )
    })
}
