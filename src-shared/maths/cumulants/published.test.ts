// The expected values come from a separate float64 program, with exact solves and singular value decompositions.
import { expect, test } from 'vitest'
import { programOf } from '#test/backends'
import { evaluate } from '../../../src-main/backends'
import { stack } from '../../array'
import { reader } from '../steps/step'
import { cumulantChain } from './chain'
import { thirdOrderChain } from './k3'
import { settingsOf } from './settings'

const shape = { width: 64, depth: 8 }

let state = 1
const weights = Array.from({ length: shape.depth }, () =>
  Float32Array.from({ length: shape.width ** 2 }, () => {
    state = (48271 * state) % 2147483647
    return ((2 * state) / 2147483647 - 1) * Math.sqrt(6 / shape.width)
  }),
)

const chain = (treeTerms, bendTerms, coreFeedback) => (ws, steps) =>
  cumulantChain(ws, settingsOf({ sphere: true, treeTerms, bendTerms, coreFeedback, sweeps: 100 }), steps)

// The mean over neurons at layers 0, 1, 3, 5 and 7, and then neuron 0 of layer 7.
const cases = {
  k3: [thirdOrderChain, [0.5653471473, 0.539392705, 0.4624835915, 0.423074968, 0.4678490189, 0.2671705135]],
  base: [
    chain(false, false, false),
    [0.5652762751, 0.5397108241, 0.4633782369, 0.424906199, 0.4715881597, 0.2873357869],
  ],
  T: [
    chain(true, false, false),
    [0.5652762751, 0.5401324806, 0.4633818639, 0.4249152618, 0.4719781027, 0.2887615994],
  ],
  'T, C': [
    chain(true, true, false),
    [0.5652762751, 0.5401324806, 0.4633818639, 0.4249836201, 0.4720273183, 0.2891898186],
  ],
  'T, C, E': [
    chain(true, true, true),
    [0.5652762751, 0.5401324806, 0.4633832282, 0.4248062342, 0.4716209497, 0.2890057641],
  ],
}

async function errorOf(name, backend) {
  const [means, expected] = cases[name]
  const program = programOf((ws) => {
    const all = []
    means(ws, [reader(({ values }) => all.push(values.mean))])
    return stack(all)
  }, shape)
  const output = await evaluate(program, { weights, seed: 0 }, backend)
  const layer = (t) => output.slice(t * shape.width, (t + 1) * shape.width)
  const got = [0, 1, 3, 5, 7].map((t) => layer(t).reduce((a, b) => a + b) / shape.width)
  return Math.max(...[...got, layer(7)[0]].map((x, at) => Math.abs(x - expected[at])))
}

test.each(Object.keys(cases))('%s gives the independent values on the reference back end', async (name) => {
  expect(await errorOf(name, 'reference')).toBeLessThan(name.includes('C') ? 5e-7 : 5e-8)
})
