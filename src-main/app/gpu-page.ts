// The script of the hidden GPU page. The preload hands it one port for each worker that wants the GPU.
import { preferFastest } from '../backends/gpu/adapter'
import { serveGpu } from '../backends/gpu/page'

if (navigator.gpu) preferFastest(navigator.gpu)

window.addEventListener('message', ({ source, data, ports: [port] }) => {
  if (source !== window || data !== 'gpu-port') return
  const release = serveGpu({
    send: (message) => port.postMessage(message),
    onMessage: (listener) => (port.onmessage = ({ data }) => listener(data)),
  })
  port.addEventListener('close', release)
})
