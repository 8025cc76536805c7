// The files in fixtures/ are as earlier versions wrote them. Never edit one: add another when a format changes.
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import Database from 'libsql'
import { expect, onTestFinished, test } from 'vitest'
import { builtInBlocks } from '#shared/blocks/index'
import { parsePipeline } from '#shared/pipeline/file'
import { problemsOf } from '#shared/pipeline/validate'
import { scratchFolder } from '#test/scratch'
import { openLiveEngine } from '../api/live-engine'

const folder = join(import.meta.dirname, 'fixtures')
const named = (start: string) => readdirSync(folder).filter((name) => name.startsWith(start))
const read = (name: string) => readFileSync(join(folder, name), 'utf8')

test.each(named('pipeline-'))('%s opens with no problem', (name) => {
  const pipeline = parsePipeline(read(name))
  expect([problemsOf(pipeline, builtInBlocks), pipeline.fittedOn!.length]).toEqual([[], 1])
})

function opened(name: string) {
  const home = scratchFolder()
  const database = new Database(join(home, 'store.db'))
  database.exec(read(name))
  database.close()
  const { call, close } = openLiveEngine({ home })
  onTestFinished(close)
  return call
}

test('imports that version 3 gave a floor of 0 have an unknown one, and a sweep whose points all fail has no best', async () => {
  const call = opened('reports-version-3.sql')
  const unknown = { noiseFloor: null, interval: null }
  expect(await call('getRun', { id: 1 })).toMatchObject({ ...unknown, score: unknown })
  const ratio = async (time) => (await call('compare', { runIds: [1, 2], time })).pairings[0].ratio
  expect(await ratio('recorded')).toBeCloseTo(22 / 21, 9)
  expect(await ratio('estimated')).toBeCloseTo(211 / 310, 9)
  expect(await call('listSweeps', {})).toMatchObject([{ best: null, bestRunId: null }])
})

test('a run of a Python file from version 3 opens whole, and says that it kept no source', async () => {
  const call = opened('python-version-3.sql')
  const run = await call('getRun', { id: 1 })
  expect(run).toMatchObject({ name: 'mine.py', source: 'python', backend: 'whest', request: null })
  expect(run.score.mlps.map(({ flops }) => flops)).toEqual([7643, 7643])
  await expect(call('pipelineOfRun', { id: 1 })).rejects.toThrow('not made from a pipeline')
})

test.each(named('store-'))('%s opens, and its runs score the same again on its truth', async (name) => {
  const call = opened(name)
  const run = await call('getRun', { id: 2 })
  expect(run).toMatchObject({ parentId: 1, mark: 'kept', hypothesis: 'A fitted scale helps' })
  expect((await call('listRuns', {})).map(({ id }) => id)).toEqual([3, 2, 1])
  expect((await call('compare', { runIds: [1, 2] })).verdict).toContain('3 MLPs')
  expect(await call('listSweeps', {})).toMatchObject([{ bestRunId: 3, points: { length: 2 } }])
  const best = await call('getRun', { id: 3 })
  expect([best, ...best.score.mlps].map(({ fitted }) => fitted)).toEqual([true, true, true])
  expect(await call('listDrafts', {})).toMatchObject([{ pipeline: run.request!.pipeline }])
  expect(await call('getSettings', {})).toEqual({ theme: 'dark' })
  const again = await call('rescore', run.request!)
  expect(again.state === 'scored' && again.score.officialMse / run.officialMse).toBeCloseTo(1, 3)
})
