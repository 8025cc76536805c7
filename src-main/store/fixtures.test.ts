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

test.each(named('store-'))('%s opens, and its runs score the same again on its truth', async (name) => {
  const home = scratchFolder()
  const database = new Database(join(home, 'store.db'))
  database.exec(read(name))
  database.close()
  const { call, close } = openLiveEngine({ home })
  onTestFinished(close)

  const run = await call('getRun', { id: 2 })
  expect(run).toMatchObject({ parentId: 1, mark: 'kept', hypothesis: 'A fitted scale helps' })
  expect((await call('listRuns', {})).map(({ id }) => id)).toEqual([3, 2, 1])
  expect((await call('compare', { runIds: [1, 2] })).verdict).toContain('3 MLPs')
  expect(await call('listSweeps', {})).toMatchObject([{ bestRunId: 3, points: { length: 2 } }])
  expect(await call('listDrafts', {})).toMatchObject([{ pipeline: run.request!.pipeline }])
  expect(await call('getSettings', {})).toEqual({ theme: 'dark' })
  const again = await call('rescore', run.request!)
  expect(again.state === 'scored' && again.score.officialMse / run.officialMse).toBeCloseTo(1, 3)
})
