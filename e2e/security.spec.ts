import { once } from 'node:events'
import { readFileSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { callEngine, presetNamed } from './engine'
import { answerDialogsWith, expect, test } from './fixtures'

test('the page is sandboxed, and reaches no code, server or file but its own', async ({
  app,
  window,
  pageFaults,
}) => {
  const requests = []
  const other = createServer((request, response) => response.end(String(requests.push(request.url))))
  await once(other.listen(0, '127.0.0.1'), 'listening')
  const otherUrl = `http://127.0.0.1:${other.address().port}/`
  await callEngine(window, 'getSettings', {})
  expect(pageFaults).toEqual([])

  const preferences = await app.evaluate(({ BrowserWindow }) =>
    BrowserWindow.getAllWindows()[0].webContents.getLastWebPreferences(),
  )
  expect(preferences).toMatchObject({
    sandbox: true,
    contextIsolation: true,
    nodeIntegration: false,
    webSecurity: true,
  })

  const found = await window.evaluate(async (otherUrl) => {
    const status = (url) =>
      fetch(url).then(
        ({ status }) => status,
        () => 'refused',
      )
    document.head.append(Object.assign(document.createElement('script'), { text: 'self.ran = true' }))
    return {
      node: [typeof require, typeof process],
      own: await status('/index.html'),
      outside: await status('/..%2fmain/app.js'),
      other: await status(otherUrl),
      permission: await Notification.requestPermission(),
      newWindow: open(otherUrl),
      ran: 'ran' in self,
    }
  }, otherUrl)
  expect(found).toEqual({
    node: ['undefined', 'undefined'],
    own: 200,
    outside: 403,
    other: 'refused',
    permission: 'denied',
    newWindow: null,
    ran: false,
  })

  await window.evaluate((otherUrl) => location.assign(otherUrl), otherUrl)
  await callEngine(window, 'getSettings', {})
  expect(window.url()).toMatch(/^whetstone:\/\/app\//)
  expect(requests).toEqual([])
  other.close()
  pageFaults.length = 0
})

test('every message is validated, and only our own page is heard', async ({ app, window }) => {
  await window.evaluate(() => {
    for (const message of [7, '{', '{"t":"q","i":"1","m":"close","a":[]}']) desktop.sendToEngine(message)
  })
  await expect(callEngine(window, 'close', {})).rejects.toThrow('Unknown method')
  await expect(callEngine(window, 'setSetting', { key: 7 })).rejects.toThrow('Bad request to setSetting')
  expect(await window.evaluate(() => desktop.callFiles('read', ['pipeline', 'x']))).toHaveProperty('error')

  await app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].loadURL('data:text/html,other'))
  await expect(window.evaluate(() => desktop.callFiles('chooseFolder', []))).rejects.toThrow(
    'not the Whetstone page',
  )
})

test('the page writes only files that the user picked', async ({ app, window, home }) => {
  const [precious, picked] = [join(home, 'precious.json'), join(home, 'picked.json')]
  const pipeline = await presetNamed(window, 'covariance')
  const save = (path, name) =>
    window.evaluate((file) => desktop.callFiles('save', ['pipeline', file]), {
      name: 'a.json',
      path,
      content: JSON.stringify({ ...pipeline, name }),
    })
  writeFileSync(precious, 'precious')
  await answerDialogsWith(app, picked)
  await save(precious, 'first')
  await answerDialogsWith(app, '')
  await save(picked, 'second')
  expect(readFileSync(precious, 'utf8')).toBe('precious')
  expect(JSON.parse(readFileSync(picked, 'utf8')).name).toBe('second')
})

test('the page has the engine write to a folder or run a file only if the user picked it', async ({
  shared,
}) => {
  const { app, window, home } = shared
  const [round, folder] = [{ round: 'phase1' }, join(home, 'picked')]
  const suite = { round, mlps: { kind: 'seed', seed: '1', count: 1 } }
  const design = { pipeline: await presetNamed(window, 'mean-propagation'), suite }
  for (const [method, input] of [
    ['writeExport', { ...design, folder }],
    ['startBake', { suite, output: folder }],
    ['startOpenWeights', { path: join(folder, 'net.npz') }],
    [
      'estimateBake',
      { suite: { ...suite, mlps: { kind: 'weights', files: [{ path: join(folder, 'net.npz') }] } } },
    ],
    ['startDump', { output: join(folder, 'values.npz') }],
    ['openPython', { path: join(folder, 'estimator.py') }],
  ])
    await expect(callEngine(window, method, input)).rejects.toThrow('not picked in a dialog')
  await answerDialogsWith(app, folder)
  await window.evaluate(() => desktop.callFiles('chooseFolder', []))
  expect(await callEngine(window, 'writeExport', { ...design, folder })).toMatchObject({ state: 'written' })
})

test('a browser gets the same policy, and the token leaves the address bar', async ({ tab, served }) => {
  const response = await fetch(served.url.origin)
  expect(response.headers.get('content-security-policy')).toContain("script-src 'self';")
  expect((await fetch(`${served.url.origin}/..%2fmain/app.js`)).status).toBe(404)
  await expect(tab).not.toHaveURL(/token/)

  const socket = tab.waitForEvent('websocket')
  await tab.reload()
  expect((await socket).url()).toContain(served.url.search)
})
