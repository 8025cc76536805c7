import { expect, test } from 'vitest'
import { builtInBlocks } from '#shared/blocks/index'
import { presetNamed, presets } from '#shared/pipeline/presets/index'
import { parseValues } from '#shared/values'
import { applied, suggestedValues, tunablesOf } from './parameters'

const declarations = (type) => builtInBlocks.get(type)?.declaration

test('the values suggested for a sweep are valid, for every parameter of every preset', () => {
  for (const { pipeline } of presets) {
    for (const tunable of tunablesOf(pipeline, declarations).filter(
      ({ declaration }) => declaration.kind !== 'text',
    )) {
      const { schema } = builtInBlocks.get(pipeline.blocks.find(({ id }) => id === tunable.block).type)
      const values = parseValues(suggestedValues(tunable), tunable.declaration.kind === 'integer')
      expect(new Set(values).size, tunable.path).toBeGreaterThan(1)
      expect(
        values.filter((value) => !schema.safeParse({ [tunable.parameter]: value }).success),
        tunable.path,
      ).toEqual([])
    }
  }
})

test('a fitted value goes into the edited pipeline with its training seeds, once, and other edits stay', () => {
  const record = { parameters: ['readout.scale'], width: 8, depth: 2, seeds: ['1'] }
  const origin = { ...presetNamed('champion'), fittedOn: [record] }
  const settings = [{ block: 'readout', parameter: 'scale', value: 0.5 }]
  const once = applied({ ...presetNamed('champion'), name: 'mine' }, origin, settings)
  expect(once).toMatchObject({ name: 'mine', fittedOn: [record] })
  expect(once.blocks.find(({ id }) => id === 'readout').parameters.scale).toBe(0.5)
  expect(applied(once, origin, settings)).toEqual(once)
  expect(applied(presetNamed('covariance'), origin, settings)).toBeNull()
})
