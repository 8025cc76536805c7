import { expect, test } from 'vitest'
import { presetWith, resultsOf, withStep } from '#test/steps'
import { resolveRound } from '../../contest/rounds'
import { bill } from '../../meter/bill'
import { compile } from '../../pipeline/compile'
import { gainsAt } from './gains'

const roundOf = (depth) => resolveRound({ width: 24, depth, flopBudget: 1e15 })
const meansOf = async (pipeline, depth) => [...(await resultsOf(compile(pipeline, roundOf(depth)))).output]
const close = (values) => values.map((value) => expect.closeTo(value, 7))

test('gains run straight between the given layers, and are level beyond them', () => {
  const given = { 3: { ...gainsAt(0), skew: 2 }, 7: { ...gainsAt(0), skew: 4 }, 11: gainsAt(0) }
  expect([1, 3, 4, 7, 9, 11, 20].map((layer) => gainsAt(layer - 1, given).skew)).toEqual([
    2, 2, 2.5, 4, 2.5, 1, 1,
  ])
  expect(gainsAt(5)).toMatchObject({ skew: 1, treeFeed: 0 })
})

const chain = presetWith('cumulant-chain', 'chain.sphere=false')
const withTerms = (weights, pipeline = chain) => withStep(pipeline, 'chain', weights, 'further-terms')

test('further terms of weight 0 cost nothing', () => {
  const [plain, idle] = [chain, withTerms({})].map((each) => bill(compile(each, roundOf(4)), roundOf(4)))
  expect([idle.flops, idle.calls]).toEqual([plain.flops, plain.calls])
})

test('a further term adds to the mean what its formula says', async () => {
  const G6 = '(alpha^4 - 6 * alpha^2 + 3) * phi(alpha)'
  const step = { value: 'mean', expression: `mean + 0.3 * z3^2 * ${G6} / gauge` }
  const expected = await meansOf(withStep(chain, 'chain', step), 2)
  expect(await meansOf(withTerms({ sixthBySkewSquared: 0.3 }), 2)).toEqual(close(expected))
  expect(await meansOf(chain, 2)).not.toEqual(close(expected))
})

test("the Edgeworth series' own terms in the skew are further terms too", async () => {
  const skewed = await meansOf(withStep(chain, 'chain', { value: 'z3', expression: '2 * z3' }), 2)
  expect(await meansOf(withTerms({ skewBySkew: 1 / 6, sixthBySkewSquared: 3 / 72 }), 2)).toEqual(
    close(skewed),
  )
})

test('further terms name the block that they need', () => {
  const misplaced = withStep(presetWith('covariance'), 'covariance', { skewBySkew: 1 }, 'further-terms')
  expect(() => compile(misplaced, roundOf(3))).toThrow(/fit the cumulant chain alone/)
})
