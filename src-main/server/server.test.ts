import { once } from 'node:events'
import { get } from 'node:http'
import { expect, onTestFinished, test } from 'vitest'
import { WebSocket } from 'ws'
import { UserError } from '#shared/errors'
import { connectEngine } from '#shared/rpc'
import { scratchFolder } from '#test/scratch'
import { openLiveEngine } from '../api/live-engine'
import { startServer } from './server'

async function served() {
  const engine = openLiveEngine({ home: scratchFolder() })
  const server = await startServer(engine, { port: 0, pages: (_request, response) => response.end() })
  onTestFinished(async () => {
    await server.close()
    engine.close()
  })
  const url = new URL(server.url)
  const open = async ({ query = url.search, ...options } = {}) => {
    const socket = new WebSocket(`ws://${url.host}/engine${query}`, { origin: url.origin, ...options })
    await once(socket, 'open')
    return socket
  }
  return { engine, url, open }
}

test('a page with the token calls the engine, and its mistakes come back as user errors', async () => {
  const socket = await (await served()).open()
  const engine = connectEngine(
    { event() {} },
    {
      send: (text) => socket.send(text),
      onMessage: (listener) => socket.on('message', (data) => listener(String(data))),
    },
  )
  await engine.call('setSetting', { key: 'theme', value: 'dark' })
  expect(await engine.call('getSettings', {})).toEqual({ theme: 'dark' })
  await expect(engine.call('setSetting', { key: 7 })).rejects.toThrow(UserError)
  await expect(engine.call('constructor', {})).rejects.toThrow('Unknown method')
  await expect(engine.call('trustFolder', { folder: scratchFolder() })).rejects.toThrow('A page may not')
})

test('the engine is refused without the token, or to another origin or host name', async () => {
  const { url, open } = await served()
  expect(url.hostname).toBe('127.0.0.1')
  const rebound = `other.test:${url.port}`
  for (const options of [
    { query: '' },
    { query: url.search.replace(/.$/, '!') },
    { origin: undefined },
    { origin: 'http://127.0.0.1:1' },
    { origin: `http://${rebound}`, headers: { host: rebound } },
  ])
    await expect(open(options)).rejects.toThrow('403')

  const [response] = await once(get(url, { headers: { host: rebound } }), 'response')
  expect(response.statusCode).toBe(403)
})

test.each(['{', 'null', '{"t":"q","i":"1","m":"constructor","a":[]}', '{"t":"s","i":"1"}'])(
  'the message %s closes that socket alone',
  async (text) => {
    const { open } = await served()
    const socket = await open()
    socket.send(text)
    expect((await once(socket, 'close'))[0]).toBe(1008)
    expect((await open()).readyState).toBe(WebSocket.OPEN)
  },
)

test('a port that is in use is named', async () => {
  const { engine, url } = await served()
  await expect(startServer(engine, { port: Number(url.port) })).rejects.toThrow(`Port ${url.port} is in use`)
})
