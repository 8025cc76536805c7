// What outlives a restart, a second page and a deletion.
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { preset } from '#test/engine'
import { madeUpRun } from '#test/runs'
import { scratchFolder } from '#test/scratch'
import { undoable } from '../store/deletions'
import { migrations } from '../store/migrations'
import { saveRun } from '../store/runs'
import { Store } from '../store/store'
import { openEngine } from './engine'

const pipeline = preset('readout-scale')
const request = {
  suite: { round: { width: 8, depth: 2 }, mlps: { kind: 'seed', seed: '1', count: 2 } },
  truth: { samples: 2_000 },
  backend: 'cpu',
  pipeline,
} as const

function engineOn(home = scratchFolder()) {
  const engine = openEngine({ home, isLive: true, cores: 1 })
  onTestFinished(engine.close)
  return engine
}

describe('jobs', () => {
  test('results and unfinished calls outlive the engine, and runs reach the draft that started them', async () => {
    const first = engineOn()
    await first.call('saveDraft', { id: 'mine', pipeline })
    const parameters = [{ block: 'readout', parameter: 'scale' }]
    const fit = await first.finish(first.call('startFit', { ...request, parameters, maxSteps: 1 }))
    await first.call('clearEndedJobs', {})
    const queue = 'redis://:secret@127.0.0.1:1'
    const cut = [
      await first.call('startRun', { ...request, owner: 'mine', hypothesis: 'kept' }),
      await first.call('startRun', { ...request, owner: 'mine', queue }),
    ]
    first.close()

    const { call, finish, host } = engineOn(first.host.home)
    expect(JSON.stringify(host.store.all('SELECT * FROM jobs'))).not.toContain('secret')
    const closed = { state: 'failed', owner: 'mine', error: expect.stringContaining('was closed') }
    expect(await call('listJobs', {})).toMatchObject([{ result: fit, isCleared: true }, closed, closed])
    const [one, twice, two] = [cut[0], cut[0], cut[1]].map(({ id }) => call('retryJob', { id }))
    await expect(twice).rejects.toThrow('not waiting to be tried again')
    await Promise.all([finish(one), finish(two)])
    const [child, parent] = await call('listRuns', { limit: 2 })
    expect([parent.hypothesis, parent.parentId, child.parentId]).toEqual(['kept', null, parent.id])
    expect(await call('saveDraft', { id: 'mine', pipeline })).toEqual({ id: 'mine', runId: child.id })
  })

  test("another engine's unfinished job is left to it while it lives, and fails once it has died", async () => {
    const first = engineOn()
    await first.call('startRun', request)
    first.close()
    const jobsOf = (pid: number) => {
      const { host, call } = engineOn(first.host.home)
      host.store.run("UPDATE jobs SET pid = :pid, job = json_set(job, '$.state', 'running')", { pid })
      return call('listJobs', {})
    }
    expect(await jobsOf(process.ppid)).toEqual([])
    expect(await jobsOf(2 ** 30)).toMatchObject([
      { state: 'failed', error: 'The engine ended unexpectedly.' },
    ])
  })
})

test('no page writes over or deletes a draft that another has open, or has changed since', async () => {
  const { answer, call, leave } = engineOn()
  const save = async (page: string, name: string, after = '') => {
    const draft = { id: 'a', pipeline: { ...pipeline, name }, writer: page, after, isOpen: true }
    return ((await answer('saveDraft', draft, page)) as { id: string }).id
  }
  expect(await save('one', 'first')).toBe('a')
  expect(await save('two', 'copy', 'one')).not.toBe('a')
  await expect(call('deleteDrafts', { ids: ['a'] })).rejects.toThrow('open in another window')
  leave('one')
  expect(await save('three', 'taken over', 'one')).toBe('a')
  leave('three')
  expect(await save('one', 'back again')).not.toBe('a')
  const names = (await call('listDrafts', {})).map((draft) => draft.pipeline.name)
  expect(names).toEqual(['back again', 'taken over', 'copy'])
})

test("a released store's drafts keep their last runs, and which of them had edits", async () => {
  const home = scratchFolder()
  const old = new Store(join(home, 'store.db'), migrations.slice(0, 3))
  for (const id of ['a', 'b'])
    old.run('INSERT INTO drafts VALUES (:id, :pipeline, NULL, :id)', {
      id,
      pipeline: JSON.stringify(pipeline),
    })
  old.exec(
    `INSERT INTO settings VALUES ('document', '{"id":"b","edited":false}'), ('document.runs', '{"a":7}')`,
  )
  old.close()
  expect(await engineOn(home).call('listDrafts', {})).toMatchObject([
    { id: 'b', pipeline, isEdited: false, runId: null },
    { id: 'a', pipeline, isEdited: true, runId: 7 },
  ])
})

describe('undo', () => {
  function notebook() {
    const engine = engineOn()
    for (const id of [1, 2, 3, 4])
      saveRun(engine.host.store, madeUpRun(id, { parentId: id - 1 || null, note: `it's "${id}"; --\n` }))
    const everything = () => Promise.all([1, 2, 3, 4].map((id) => engine.call('getRun', { id })))
    return { ...engine, everything }
  }

  test('brings runs back whole, with their places in the lineage', async () => {
    const { call, everything } = notebook()
    const before = await everything()
    expect((await call('deleteRuns', { ids: [2, 3, 2] })).label).toBe('2 runs: #2 run 2, #3 run 3')
    expect(await call('listRuns', {})).toMatchObject([{ id: 4, parentId: 1 }, { id: 1 }])
    await call('undoDeletion', {})
    expect(await everything()).toEqual(before)
    await expect(call('undoDeletion', {})).rejects.toThrow('nothing to undo')
  })

  test('leaves later edits alone, and refuses whole what needs a later deletion undone first', async () => {
    const { call, everything } = notebook()
    const { id } = await call('deleteRuns', { ids: [3] })
    await call('annotateRun', { id: 4, parentId: null, note: 'later' })
    await call('deleteRuns', { ids: [2] })
    await expect(call('undoDeletion', { id })).rejects.toThrow(/run #3.*Undo that first/)
    expect(await call('listRuns', {})).toHaveLength(2)
    await call('undoDeletion', {})
    await call('undoDeletion', { id })
    expect((await everything()).map(({ parentId }) => parentId)).toEqual([null, 1, 2, null])
    expect((await call('getRun', { id: 4 })).note).toBe('later')
  })

  test('serves any table, blobs too, and a deletion that fails leaves no trace', async () => {
    const { call, host } = notebook()
    const { store } = host
    const means = Float32Array.of(0, -1.5, NaN)
    store.run("INSERT INTO truth_pieces VALUES ('m', 0, 0, 0, 1, :means, NULL)", { means })
    await expect(call('deleteRuns', { ids: [1, 9] })).rejects.toThrow('There is no run 9.')
    expect(() => undoable(store, 'nothing', () => store.exec('DELETE FROM nowhere'))).toThrow()
    await call('deleteTruths', { keys: ['m'] })
    expect(await call('listDeletions', {})).toMatchObject([{ label: 'the truth of 1 MLP' }])
    await call('undoDeletion', {})
    const [row] = store.all<{ means: ArrayBuffer }>('SELECT means FROM truth_pieces')
    expect(new Float32Array(row.means)).toEqual(means)
  })
})
