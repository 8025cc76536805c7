import { describe, expect, test } from 'vitest'
import { expectClose, weightsFor } from '#test/backends'
import { presetWith, resultsOf, withStep } from '#test/steps'
import { hashNodes } from '../../src-main/runtime/evaluation/hashes'
import { builtInBlocks } from '../blocks'
import { resolveRound } from '../contest/rounds'
import { SHARED_VALUES } from '../maths/steps/shared-values'
import { bill } from '../meter/bill'
import { compile } from './compile'
import { presetNamed } from './presets'
import { compileProbed, publishedValues } from './values'

const roundOf = (width, depth) => resolveRound({ width, depth, flopBudget: 1e15 })
const probed = (pipeline, round, probing) => compileProbed(pipeline, round, builtInBlocks, probing)
const digestOf = (program, node = program.output) => hashNodes(program).digests[node]
const last = (values, { width }) => values.slice(-width)
const gap = (a, b) => Math.sqrt(a.reduce((sum, x, at) => sum + (x - b[at]) ** 2, 0) / a.length)
const size = (a) =>
  gap(
    a,
    a.map(() => 0),
  )

/** Each with a block that publishes. The cutoffs are tight, so that neurons are sorted and skipped. */
const hosts = {
  mean: [presetNamed('mean-propagation'), 'means'],
  covariance: [presetNamed('derived-scale'), 'covariance'],
  k3: [presetNamed('k3'), 'k3'],
  chain: [presetWith('cumulant-chain', 'chain.sweeps=1'), 'chain'],
  'pruned chain': [
    presetWith('phase2-best', 'pruning.columns=0.5', 'shortcuts.bendFrom=2', 'shortcuts.treeFrom=2'),
    'chain',
  ],
  forward: [presetWith('monte-carlo', 'points.rows=200'), 'forward'],
  'pruned forward': [
    presetWith('phase1-best', 'points.bases=4', 'prune.threshold=1', 'match.layer=2'),
    'forward',
  ],
}

describe.for(Object.keys(hosts))('in %s', (kind) => {
  const [pipeline, host] = hosts[kind]
  const round = roundOf(16, 5)
  const plain = compile(pipeline, round)
  const values = publishedValues(pipeline, round).filter(({ block }) => block === host)
  const replaceable = values.filter(({ isReplaceable }) => isReplaceable)
  const withSteps = (expression) =>
    replaceable.reduce((changed, { value }) => withStep(changed, host, { value, expression }), pipeline)

  test('the identity changes neither the program nor the bill', () => {
    const stepped = compile(withSteps('value'), round)
    expect(digestOf(stepped)).toBe(digestOf(plain))
    expect(bill(stepped, round).flops).toBe(bill(plain, round).flops)
  })

  test('values written back as they were read change no prediction', async () => {
    const stepped = compile(withSteps('2 * value / 2'), round)
    expect(bill(stepped, round).flops).toBeGreaterThan(bill(plain, round).flops)
    expectClose((await resultsOf(stepped)).output, (await resultsOf(plain)).output, 1e-9)
  })

  test('keeping every value leaves the output its hash, and each has the shape that is listed', () => {
    const program = probed(pipeline, round, { keep: values.map(({ name }) => name) })
    expect(digestOf(program)).toBe(digestOf(plain))
    for (const { name, isShared, layers, shapes } of values) {
      if (isShared) expect(layers).toEqual([1, 2, 3, 4, 5])
      expect(layers.map((layer) => program.nodes[program.results[`${name}@${layer}`]].shape)).toEqual(shapes)
    }
  })

  test('a replaced value is the one that is published, and reaches only later layers', async () => {
    const before = (await resultsOf(plain)).output
    for (const { name, value } of replaceable) {
      const stepped = withStep(pipeline, host, { value, expression: '0.9 * value', layers: '3' })
      const [original, changed] = await Promise.all(
        [pipeline, stepped].map((each) => resultsOf(probed(each, round, { keep: [name] }))),
      )
      // A skipped neuron's pairs are not held, so only their largest entries are sure to follow.
      const largest = (results) => Math.max(...results[`${name}@3`].map(Math.abs))
      expect(largest(changed) / largest(original), name).toBeCloseTo(0.9, 1)
      expect(changed.output.slice(0, 32), name).toEqual(before.slice(0, 32))
      const moved = gap(last(changed.output, round), last(before, round))
      expect(moved > 1e-9, name).toBe(value !== 'estimate')
    }
  })

  test('swapping in the value that a step corrupted undoes the damage, and earlier nodes keep their hashes', async () => {
    const name = `${host}.preMean`
    const corrupted = withStep(pipeline, host, { value: 'preMean', expression: 'preMean + 0.3', layers: '3' })
    const clean = await resultsOf(probed(pipeline, round, { keep: [name] }))
    const swapped = probed(corrupted, round, { swap: [{ name, layer: 3 }], keep: [`${host}.mean`] })
    expectClose((await resultsOf(swapped, { [`${name}@3`]: clean[`${name}@3`] })).output, clean.output, 1e-9)

    const { digests, inputMasks } = hashNodes(swapped)
    const unswapped = new Set(hashNodes(probed(corrupted, round, { keep: [`${host}.mean`] })).digests)
    expect(unswapped).toContain(digests[swapped.results[`${host}.mean@2`]])
    expect(inputMasks[swapped.results[`${host}.mean@2`]]).toBe(0n)
    expect(inputMasks[swapped.results[`${host}.mean@3`]]).toBe(1n)
  })
})

describe('shared names mean the same everywhere', async () => {
  const round = roundOf(64, 3)
  const sharedOf = async ([pipeline, host]) => {
    const shared = publishedValues(pipeline, round).filter(
      ({ block, isShared }) => block === host && isShared,
    )
    const results = await resultsOf(
      probed(pipeline, round, { keep: shared.map(({ name }) => name) }),
      {},
      'cpu',
    )
    return (value, layer) => results[`${host}.${value}@${layer}`]
  }
  const sampled = await sharedOf([presetWith('monte-carlo', 'points.rows=200000'), 'forward'])

  test('a sample shows the closed forms of layer 1', () => {
    const [W] = weightsFor(round)
    const dot = (i, j) => W.reduce((sum, x, at) => (at % 64 === i ? sum + x * W[at - i + j] : sum), 0)
    const v = Array.from({ length: 64 }, (_, i) => dot(i, i))
    expectClose(sampled('preVariance', 1), v, 0.02)
    expectClose(
      sampled('preCovariance', 1).slice(0, 64),
      v.map((_, j) => dot(0, j)),
      0.03,
    )
    expectClose(
      sampled('mean', 1),
      v.map((x) => Math.sqrt(x / (2 * Math.PI))),
      0.01,
    )
    expectClose(
      sampled('variance', 1),
      v.map((x) => (x * (1 - 1 / Math.PI)) / 2),
      0.02,
    )
    expectClose(
      sampled('gate', 1),
      v.map(() => 0.5),
      0.005,
    )
    expect(size(sampled('kurtosis', 1))).toBeLessThan(0.025)
  })

  test('the chain works on the sphere, and still publishes a Gaussian first layer', async () => {
    const published = await sharedOf(hosts.chain)
    expect(size(published('kurtosis', 1)) + size(published('skew', 1))).toBeLessThan(1e-6)
  })

  // Each is the gap that is allowed, over the value's own size.
  test.for([
    ['k3', hosts.k3, { skew: 0.15, kurtosis: 0.8 }],
    ['the chain', hosts.chain, { skew: 0.15, kurtosis: 0.3 }],
    ['a pruned chain', [presetNamed('phase2-best'), 'chain'], { skew: 0.15, kurtosis: 0.45 }],
    [
      'a pruned design',
      [presetWith('kerdock-pruned', 'prune.threshold=3'), 'forward'],
      { skew: 0.3, kurtosis: 0.45 },
    ],
  ])('%s agrees with the sample at layer 3', async ([, host, allowed]) => {
    const published = await sharedOf(host)
    for (const value of Object.keys(SHARED_VALUES)) {
      const expected = sampled(value, 3)
      expect
        .soft(gap(published(value, 3), expected) / size(expected), value)
        .toBeLessThan(allowed[value] ?? 0.05)
    }
  })
})

const small = roundOf(8, 3)
const covariance = presetNamed('covariance')
const problemOf = (pipeline) => {
  try {
    compile(pipeline, small)
  } catch ({ problem }) {
    return problem
  }
}

test.for([
  [
    { value: 'skew' },
    { block: 'covariance', port: 'steps' },
    'replaces "skew", which this block does not publish',
  ],
  [{ expression: 'mean + skew' }, { block: 'step2' }, '"skew" is not defined'],
  [{ value: 'preMean', expression: 'mean' }, { block: 'step2' }, '"mean" is not defined'],
  [{ expression: 'covariance' }, { port: 'steps' }, 'replaces "mean" at layer 1 with shape (8, 8), not (8)'],
  [{ layers: '2-9' }, { block: 'step2' }, 'layers cannot be "2-9": they run from 1 to 3'],
  [{ layers: 'first' }, { block: 'step2' }, 'Write layers as in'],
])('a step with %j is refused with its cause', ([parameters, place, message]) => {
  expect(problemOf(withStep(covariance, 'covariance', parameters))).toMatchObject({
    ...place,
    message: expect.stringContaining(message),
  })
})

test('a step for one kind of block is refused in another, even behind a plain step', () => {
  const scaled = withStep(presetNamed('mean-propagation'), 'means', {}, 'chain-scale')
  expect(problemOf(scaled).message).toContain('It reads "covariance"')
  const sampled = withStep(withStep(presetNamed('monte-carlo'), 'forward', {}, 'chain-scale'), 'forward', {})
  expect(problemOf(sampled)).toMatchObject({
    port: 'steps',
    message: expect.stringContaining('propagationStep'),
  })
  expect(problemOf(withStep(presetNamed('monte-carlo'), 'forward', { value: 'gate' })).message).toContain(
    'only read',
  )
})

test('a formula step does what the scale in the chain does, at the layers that it names', async () => {
  const byFormula = (layers) =>
    resultsOf(
      compile(withStep(covariance, 'covariance', { expression: 'p * mean', p: 0.99187, layers }), small),
    )
  const scaled = await resultsOf(compile(presetNamed('scale-in-chain'), small))
  for (const layers of ['', '1-last', '3, 1 – 2']) expect(await byFormula(layers)).toEqual(scaled)
  expect(await byFormula(3)).toEqual(await resultsOf(compile(presetNamed('readout-scale'), small)))
})

test('a name or a layer that is not there is refused', () => {
  expect(() => probed(covariance, small, { keep: ['covariance.skew'] })).toThrow(
    'There is no value "covariance.skew". The pipeline publishes: covariance.preMean,',
  )
  expect(() => probed(covariance, small, { swap: [{ name: 'covariance.mean', layer: 0 }] })).toThrow(
    'no layer 0',
  )
})
