import { mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { beforeAll, expect, onTestFinished, test } from 'vitest'
import { jsonOf, whetstone } from '#test/commands'
import { preset, testEngine } from '#test/engine'
import { openStore } from '../store/store'

const { call, finish, home } = testEngine()
const folder = join(home, 'mine')
const conditions = {
  suite: { round: { width: 16, depth: 4 }, mlps: { kind: 'seed', seed: '1', count: 3 } },
  truth: { samples: 10_000 },
  backend: 'cpu',
}
const { blocks, output, ...covariance } = preset('covariance')
const pipeline = {
  ...covariance,
  blocks: [...blocks, { id: 'scaled', type: 'scaled', inputs: { estimate: output } }],
  output: 'scaled',
}

function setK(value: number) {
  mkdirSync(folder, { recursive: true })
  writeFileSync(join(folder, 'constants.ts'), `// Fitted.\nexport const K = ${value}\n`)
  writeFileSync(
    join(folder, 'scaled.block.ts'),
    `import { defineBlock, multiply } from 'whetstone'
     import { K } from './constants'
     export default defineBlock({
       type: 'scaled', title: 'Scaled', family: 'correction', parameters: {},
       help: { summary: '', formula: '', assumptions: '', cost: '', source: '' },
       inputs: { estimate: 'estimate' }, outputs: { estimate: 'estimate' },
       body: ({ estimate }) => ({ estimate: { means: multiply(estimate.means, K) } }),
     })`,
  )
}

const run = async (of) =>
  call('getRun', { id: (await finish(call('startRun', { ...conditions, pipeline: of }))).runId })
const resolved = (id, more = {}) => call('resolvePipeline', { source: `run:${id}`, ...more })
const inspected = (runId) => call('neuronErrors', { subject: { runId }, mlp: 0 })
const sourceOf = async (of) => (await call('planExport', { ...conditions, pipeline: of })).source

function rewrite(sql: string, id: number) {
  const store = openStore(home)
  store.run(sql, { id })
  store.close()
}

let [first, second, errors] = []
beforeAll(async () => {
  setK(0.94)
  await call('trustFolder', { folder })
  first = await run(pipeline)
  errors = await inspected(first.id)
  setK(0.5)
  second = await run(pipeline)
})

test("after a helper file changes, all that is done under a run's number uses the run's own code", async () => {
  expect(second.officialScore / first.officialScore).toBeGreaterThan(10)
  const { pipeline: recorded, warnings } = await resolved(first.id)
  expect(warnings).toEqual([expect.stringContaining('as a run recorded it')])
  expect(await sourceOf(recorded)).toContain('* 0.94')
  expect(await sourceOf(pipeline)).not.toContain('* 0.94')
  expect(await inspected(first.id)).toEqual(errors)
  expect(await run(recorded)).toMatchObject({
    fingerprint: first.fingerprint,
    officialScore: first.officialScore,
  })

  const sides = { baseline: second.request.pipeline, challenger: first.request.pipeline }
  const { runIds } = await finish(call('startDecide', { ...conditions, ...sides, seconds: 1 }))
  const decided = await Promise.all(runIds.map((id) => call('getRun', { id })))
  expect(decided.map(({ fingerprint }) => fingerprint)).toEqual([second.fingerprint, first.fingerprint])
})

test("a run's pipeline follows its files again where they are unchanged, and outlives them", async () => {
  expect(await resolved(second.id)).toMatchObject({
    warnings: [],
    pipeline: expect.not.objectContaining({ code: expect.anything() }),
  })
  onTestFinished(() => setK(0.5))
  rmSync(folder, { recursive: true })
  expect(await inspected(first.id)).toEqual(errors)
})

test('a comparison has the diff of the source, on the command line too', async () => {
  const patch = '@@ -1,2 +1,2 @@\n // Fitted.\n-export const K = 0.94\n+export const K = 0.5'
  const printed = await jsonOf(whetstone(['compare', String(first.id), String(second.id)], home))
  expect(printed.source_changes).toEqual([{ run_id: second.id, file: 'constants.ts', patch }])
  expect(printed.differences.map(({ label }) => label)).toEqual(['scaled source'])
  const again = await run(pipeline)
  expect((await call('compare', { runIds: [second.id, again.id] })).sourceChanges).toEqual([])
})

test('stored source runs only while its folder is trusted, and only if a run here recorded it', async () => {
  await call('distrustFolder', { folder })
  onTestFinished(() => call('trustFolder', { folder }))
  const refusal = 'is not a trusted folder, so it is not run'
  await expect(resolved(first.id)).rejects.toThrow(refusal)
  await expect(inspected(first.id)).rejects.toThrow(refusal)
  await expect(sourceOf(first.request.pipeline)).rejects.toThrow(refusal)
  expect((await resolved(first.id, { exact: false })).pipeline.blocks).toEqual(first.request.pipeline.blocks)
  const foreign = { ...pipeline, code: { scaled: { 'scaled.block.ts': '0'.repeat(64) } } }
  await expect(sourceOf(foreign)).rejects.toThrow('no run here has recorded')
})

test('a run that kept no source is refused once its fingerprint differs', async () => {
  const { id } = await run(pipeline)
  rewrite("UPDATE run_details SET detail = json_remove(detail, '$.request.pipeline.code') WHERE id = :id", id)
  expect((await resolved(id)).warnings).toEqual([])
  onTestFinished(() => setK(0.5))
  setK(0.6)
  await expect(resolved(id)).rejects.toThrow('kept no source for the block "scaled"')
  await expect(inspected(id)).rejects.toThrow('kept no source')
  expect((await jsonOf(whetstone(['show', `run:${id}`], home))).output).toBe('scaled')
})

test('after built-in blocks change, a run stands only if it scores the same, even on refined truth', async () => {
  const { id } = await run(preset('readout-scale'))
  rewrite(
    "UPDATE runs SET summary = json_set(summary, '$.fingerprint', 'of an earlier release') WHERE id = :id",
    id,
  )
  expect((await resolved(id)).warnings).toEqual([])
  await finish(
    call('startRun', { ...conditions, truth: { samples: 300_000 }, pipeline: preset('covariance') }),
  )
  expect((await resolved(id)).warnings).toEqual([])
  const billedAt = (multiplier) =>
    rewrite(
      `UPDATE run_details SET detail = json_set(detail, '$.score.mlps[0].multiplier', ${multiplier}) WHERE id = :id`,
      id,
    )
  billedAt(0.05)
  await expect(resolved(id)).rejects.toThrow(/scored .* on MLP 1, and scores .* in this version/)
  // A pass that lowers the bill leaves the run's estimate as it was.
  billedAt(0.5)
  expect((await resolved(id)).warnings).toEqual([])
  const scale = '$.request.pipeline.blocks[2].parameters.scale'
  rewrite(`UPDATE run_details SET detail = json_set(detail, '${scale}', 0.8) WHERE id = :id`, id)
  await expect(resolved(id)).rejects.toThrow(/scored .* on MLP 1, and scores .* in this version/)
})
