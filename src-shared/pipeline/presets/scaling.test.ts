// A network with no biases is homogeneous: weights times k give the means of layer t times k^t.
import { afterAll, expect, test } from 'vitest'
import { weightsFor } from '#test/backends'
import { openBackend } from '../../../src-main/backends'
import { builtInBlocks } from '../../blocks'
import { resolveRound } from '../../contest/rounds'
import { compile } from '../compile'
import { applyOverrides } from '../overrides'
import { presetNamed, presets } from '.'

const cpu = await openBackend('cpu', { threads: 1 })
afterAll(() => cpu.dispose())

/**
 * For each factor, the worst layer's gap from the scaled means, over their own size. Each is compared with the
 * factor near 1 that is a power of two away, so the weights round alike, and a chain has no rounding to amplify.
 */
async function gapsOf(pipeline, shape, factors) {
  const program = compile(pipeline, resolveRound({ ...shape, flopBudget: 1e15 }))
  const prepared = await cpu.prepare(program, { wanted: [program.output] })
  const layersAt = async (k) => {
    const weights = weightsFor(shape).map((W) => W.map((x) => k * x))
    const means = [...(await prepared.run({ weights, seed: 1 })).get(program.output)]
    return weights.map((_, layer) => means.splice(0, shape.width).map((x) => x / k ** (layer + 1)))
  }
  const gaps = []
  for (const k of factors) {
    const [plain, scaled] = [await layersAt(k / 2 ** Math.round(Math.log2(k))), await layersAt(k)]
    const gapAt = (means, t) => Math.hypot(...means.map((x, at) => x - scaled[t][at])) / Math.hypot(...means)
    gaps.push(Math.max(...plain.map(gapAt)))
  }
  await prepared.dispose()
  return gaps
}

const hasAbsoluteParameter = ({ blocks }) => blocks.some(({ type }) => type === 'adaptive-blend')
const names = presets.flatMap(({ pipeline }) => (hasAbsoluteParameter(pipeline) ? [] : [pipeline.name]))

test.for(names)('%s follows the scale of the weights', async (name) => {
  const gaps = await gapsOf(presetNamed(name), { width: 64, depth: 16 }, [0.25, 0.41, 3])
  expect(Math.max(...gaps)).toBeLessThan(1e-6)
})

test.for([
  ['derived-scale'],
  ['k3'],
  ['phase1-best', 'match.layer=24', 'points.bases=8'],
  ['kerdock-pruned', 'points.bases=8'],
])('%s does at depth 32, where float32 cannot hold a fourth power', async ([name, ...settings]) => {
  const pipeline = applyOverrides(presetNamed(name), settings, builtInBlocks)
  expect(Math.max(...(await gapsOf(pipeline, { width: 64, depth: 32 }, [0.5, 2])))).toBeLessThan(1e-6)
})
