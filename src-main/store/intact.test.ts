import { readFileSync, writeFileSync } from 'node:fs'
import { expect, onTestFinished, test } from 'vitest'
import { madeUpRun } from '#test/runs'
import { scratchFolder } from '#test/scratch'
import { openEngine } from '../api/engine'
import { saveRun } from './runs'

/** An engine on a copy of a store of 60 runs, with 16 bytes overwritten. */
async function afterDamage(placeIn: (bytes: Buffer) => number, fill: number) {
  const [whole, engine] = [0, 1].map(() => openEngine({ home: scratchFolder() }))
  onTestFinished(() => [whole, engine].forEach(({ close }) => close()))
  const { store } = whole.host
  store.transaction(() => {
    for (let id = 1; id <= 60; id++)
      saveRun(store, madeUpRun(id, { suiteLabel: `suite ${id}.`, seconds: id + 0.5 }))
  })
  await whole.call('setSetting', { key: 'theme', value: 'a setting that is long enough' })
  await whole.call('setSetting', { key: 'screen', value: 'data' })
  store.all('PRAGMA wal_checkpoint(TRUNCATE)')
  const bytes = readFileSync(store.path)
  const place = placeIn(bytes)
  expect(place).toBeGreaterThan(0)
  writeFileSync(engine.host.store.path, bytes.fill(fill, place, place + 16))
  const notices: string[] = []
  engine.subscribe((event) => event.type === 'notice' && notices.push(event.message))
  return { call: engine.call, notices }
}

test.for([0, 0xff])('a run overwritten with %i is left out, named once, and can be deleted', async (fill) => {
  const { call, notices } = await afterDamage((bytes) => bytes.indexOf('suite 30.'), fill)
  expect(await call('listRuns', {})).toHaveLength(59)
  await call('listRuns', {})
  expect(notices).toEqual(['Left out 1 damaged run. To delete: whetstone delete 30'])
  await expect(call('getRun', { id: 30 })).rejects.toThrow('Run 30 is damaged')
  expect(await call('deleteRuns', { ids: [30] })).toMatchObject({ label: 'run #30 (damaged)' })
})

test('a damaged page costs only the runs on it', async () => {
  const { call, notices } = await afterDamage((bytes) => bytes.indexOf('suite 30.') & -4096, 0)
  const ids = (await call('listRuns', {})).map(({ id }) => id)
  expect([ids[0], ids.at(-1), ids.includes(30), ids.length > 45]).toEqual([60, 1, false, true])
  expect(notices).toEqual([expect.stringContaining(`Left out ${60 - ids.length} damaged runs`)])
})

test("damage to a run's details, or to a setting, leaves the rest", async () => {
  const details = await afterDamage((bytes) => bytes.indexOf('"seconds":30.5') - 8, 0)
  expect(await details.call('listRuns', {})).toHaveLength(60)
  await expect(details.call('getRun', { id: 30 })).rejects.toThrow('Run 30 is damaged')
  const setting = await afterDamage((bytes) => bytes.indexOf('a setting that'), 0)
  expect(await setting.call('getSettings', {})).toEqual({ screen: 'data' })
})
