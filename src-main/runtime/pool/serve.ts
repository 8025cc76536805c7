import type { Channel } from '#shared/channel'
import { isUserError, messageOf } from '#shared/errors'
import { executeTask, type TaskTable } from '../tasks/index'
import type { TaskHost } from '../tasks/task'
import type { Reply, TaskMessage } from './messages'

/** The worker's side of the pool. */
export function serveTasks(table: TaskTable, channel: Channel, host: TaskHost = {}): void {
  const reply = (message: Reply): void => channel.send(message)
  channel.onMessage(async (message) => {
    const { name, input, threads } = message as TaskMessage
    try {
      const output = await executeTask(table, name, input, {
        ...host,
        threads,
        progress: (progress) => reply({ type: 'progress', progress }),
      })
      reply({ type: 'done', output })
    } catch (error) {
      const stack = error instanceof Error ? error.stack : undefined
      reply({ type: 'failed', message: messageOf(error), stack, isUserError: isUserError(error) })
    }
  })
}

/** Serves the process that forked this one, and ends with it. */
export function serveParent(table: TaskTable): void {
  process.on('disconnect', () => process.exit())
  // Ctrl+C reaches the whole process group, and the parent decides what it means.
  process.on('SIGINT', () => {})
  serveTasks(table, {
    // A send fails only when the parent has died, which ends this process too.
    send: (message) => process.send!(message, () => {}),
    onMessage: (listener) => process.on('message', listener),
  })
}
