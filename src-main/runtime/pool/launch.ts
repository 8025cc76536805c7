import { fork, type Serializable } from 'node:child_process'
import type { Channel } from '#shared/channel'
import { withTunedAllocator } from '../../backends/cpu/allocator'
import { nodeEntry } from '../../paths'

/** A process that runs `serveTasks`. Messages sent before it is ready must wait for it. */
export interface WorkerProcess extends Channel {
  onExit(listener: () => void): void
  kill(): void
  /** Whether it keeps this process alive. An idle one does not, so that a script ends by itself. */
  hold?(isBusy: boolean): void
}

export function forkWorker({ path, execArgv } = nodeEntry('worker')): WorkerProcess {
  // Whatever a library prints goes to standard error, leaving standard output to --json.
  const child = fork(path, {
    // V8 would otherwise go through the whole heap once for each MLP, a quarter of a small chain's time.
    execArgv: [...execArgv, '--initial-old-space-size=256'],
    env: withTunedAllocator(process.env),
    serialization: 'advanced',
    stdio: ['ignore', 2, 2, 'ipc'],
  })
  return {
    // A send fails only when the worker has died, which onExit reports.
    send: (message) => child.send(message as Serializable, () => {}),
    onMessage: (listener) => child.on('message', listener),
    onExit: (listener) => child.once('exit', listener).on('error', listener),
    kill: () => child.kill('SIGKILL'),
    hold: (isBusy) => [child, child.channel].forEach((handle) => (isBusy ? handle?.ref() : handle?.unref())),
  }
}
