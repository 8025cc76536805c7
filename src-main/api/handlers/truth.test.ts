import { expect, test } from 'vitest'
import { testEngine } from '#test/engine'

const engine = testEngine()
const suite = { round: { width: 64, depth: 4 }, mlps: { kind: 'seed', seed: '9', count: 2 } } as const
const request = { suite, truth: { samples: 50_000 }, backend: 'cpu' } as const

test('the window can estimate a bake, do it, list it and delete it', async () => {
  const stored = async () => (await engine.call('listTruths', {})).filter(({ shipped }) => !shipped)
  expect(await engine.call('estimateBake', request)).toMatchObject({ mlps: 2, cores: 2 })
  expect(await stored()).toEqual([])

  const { mlps } = await engine.finish(engine.call('startBake', request))
  expect(mlps.map(({ samples }) => samples >= 50_000)).toEqual([true, true])
  const entries = await stored()
  expect(entries.map(({ noiseFloor }) => noiseFloor)).toEqual(mlps.map(({ noiseFloor }) => noiseFloor))

  await engine.call('deleteTruths', { keys: [entries[0].key] })
  expect(await engine.call('estimateBake', request)).toMatchObject({ mlps: 1 })
})

test.each([
  [{ samples: 3 }, 'the sample count must be'],
  [{ noiseFloor: 0 }, 'the noise floor must be'],
  [{ samples: 100, noiseFloor: 1 }, 'not both'],
  [{ kind: 'official', noiseFloor: 1 }, 'takes a sample count'],
])('the request %j is refused', async (truth, message) => {
  await expect(engine.call('startBake', { suite, truth })).rejects.toThrow(message)
})
