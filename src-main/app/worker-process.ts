// A utility process that does the engine's tasks, and reaches the GPU through the hidden window.
import type { MessagePortMain } from 'electron'
import { serveTasks } from '../runtime/pool/serve'
import { tasks } from '../worker/tasks'
import { channelOver, type ToWorker } from './messages'

function portNamed(name: ToWorker): Promise<MessagePortMain> {
  return new Promise((resolve) =>
    process.parentPort.on('message', ({ data, ports: [port] }) => data === name && resolve(port)),
  )
}

const gpu = channelOver(portNamed('gpu-port'))
let hasAskedForGpu = false

serveTasks(tasks, channelOver(portNamed('engine-port')), {
  gpu: {
    onMessage: gpu.onMessage,
    send(message) {
      if (!hasAskedForGpu) process.parentPort.postMessage('want-gpu')
      hasAskedForGpu = true
      gpu.send(message)
    },
  },
})
