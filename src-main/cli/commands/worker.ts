import type { Command } from 'commander'
import { formatCount, formatInteger } from '#shared/format'
import { forwardsIn } from '../../truth/tasks/forwards'
import { countArgument } from '../options'
import { print, type JsonOption } from '../output'
import { withServices } from '../session'

export default function worker(command: Command): void {
  command
    .description('work for a cluster until stopped: bakes, runs and sweeps that were started with --queue')
    .requiredOption('--queue <url>', 'the Valkey or Redis server, such as redis://HOST:6379')
    .option('--cores <n>', 'how many cores to use (default: all)', countArgument)
    .action(async (options: JsonOption & { queue: string; cores?: number }) => {
      const { work } = await import('../../runtime/cluster/worker')
      const { name, tasksDone } = await withServices(
        ({ pool }, { signal, progress }) => {
          pool.warm(pool.size)
          return work(options.queue, pool, {
            signal,
            forwardsIn,
            onStatus({ busy, cores, tasksDone, forwardsPerSecond }, isConnected) {
              const working = `${busy} of ${formatCount(cores, 'core')} busy, ${formatCount(tasksDone, 'task')} done, ${formatInteger(forwardsPerSecond)} forward passes a second`
              progress({ fraction: null, label: isConnected ? working : 'Waiting for the queue server' })
            },
          })
        },
        { cores: options.cores },
      )
      print(
        options,
        { name, tasks_done: tasksDone },
        () => `Stopped after ${formatCount(tasksDone, 'task')}.`,
      )
    })
}
