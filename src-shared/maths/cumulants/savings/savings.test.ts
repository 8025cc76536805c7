import fc from 'fast-check'
import { afterAll, describe, expect, test } from 'vitest'
import { expectClose, outputOf, programOf, weightsFor } from '#test/backends'
import { findVulkanDriver } from '#test/tools'
import { evaluate, openBackend } from '../../../../src-main/backends'
import { referenceBackend } from '../../../../src-main/backends/reference'
import { gram, multiply, normal, subtract } from '../../../array'
import { builtInBlocks } from '../../../blocks'
import { resolveRound, rounds } from '../../../contest/rounds'
import { bill } from '../../../meter/bill'
import { checkProgram } from '../../../meter/checklist'
import { compile } from '../../../pipeline/compile'
import { applyOverrides } from '../../../pipeline/overrides'
import { presetNamed } from '../../../pipeline/presets'
import { symmetricProduct } from '../../../array/symmetric-product'

const roundOf = (shape) => resolveRound({ ...shape, flopBudget: 1e15 })

/** `phase2-best` with some blocks bypassed and some parameters set. */
function variant(bypassed = [], settings = []) {
  const pipeline = applyOverrides(presetNamed('phase2-best'), settings, builtInBlocks)
  const blocks = pipeline.blocks.map((block) => ({ ...block, bypass: bypassed.includes(block.id) }))
  return { ...pipeline, blocks }
}

const predict = (pipeline, shape, weights = weightsFor(shape), backend = 'reference') =>
  evaluate(compile(pipeline, roundOf(shape)), { weights, seed: 0 }, backend)

const distance = (a, b, { width }) =>
  a.slice(-width).reduce((total, x, at) => total + (x - b.at(at - width)) ** 2, 0) / width

const shape = { width: 64, depth: 10 }
const trained = ['early', 'gains', 'terms']

test('a symmetric product from strips is the whole product', async () => {
  const program = programOf(() => {
    const x = normal([3, 700])
    return subtract(symmetricProduct(x, multiply(x, 2)), multiply(gram(x), 2))
  })
  expect((await outputOf(referenceBackend, program)).every((x) => Math.abs(x) < 1e-12)).toBe(true)
})

test('sorting the neurons changes nothing when no cutoff bites', async () => {
  const cutoffs = builtInBlocks
    .get('chain-pruning')
    .declaration.parameters.filter(({ name }) => name !== 'taper')
  // The first guess of each small fit follows the order, so the fits must converge.
  const settings = [
    'chain.sweeps=1',
    'chain.bendTerms=false',
    ...cutoffs.map(({ name }) => `pruning.${name}=20`),
  ]
  const sorted = await predict(variant(['basis', ...trained], settings), shape)
  expectClose(sorted, await predict(variant(['basis', 'pruning', ...trained], settings), shape), 1e-9)
})

test('a basis of full rank changes little, and a smaller one more', async () => {
  const unpruned = (...settings) => predict(variant(['pruning', ...trained], settings), shape)
  const dense = await predict(variant(['pruning', 'basis', ...trained]), shape)
  const [full, half, eighth] = await Promise.all(
    [1, 0.5, 0.125].map((rank) => unpruned(`basis.rank=${rank}`)),
  )
  expect(distance(full, dense, shape)).toBeLessThan(1e-10)
  expect(distance(half, dense, shape)).toBeLessThan(distance(eighth, dense, shape) / 20)
})

test('with all its savings it stays far nearer the dense chain than covariance propagation is', async () => {
  const wide = { width: 192, depth: 10 }
  const [best, dense, covariance] = await Promise.all(
    ['phase2-best', 'cumulant-chain', 'covariance'].map((name) =>
      predict(presetNamed(name), wide, undefined, 'cpu'),
    ),
  )
  expect(distance(best, dense, wide)).toBeLessThan(distance(covariance, dense, wide) / 50)
}, 120_000)

test('rescaling a hidden neuron leaves the output nearly as it was', async () => {
  const weights = weightsFor(shape)
  const rescaled = weights.map((layer) => layer.slice())
  for (let at = 0; at < shape.width; at++) {
    rescaled[3][at * shape.width + 5] *= 8
    rescaled[4][5 * shape.width + at] /= 8
  }
  const [before, after] = await Promise.all([weights, rescaled].map((ws) => predict(variant(), shape, ws)))
  expect(distance(before, after, shape)).toBeLessThan(1e-20)
})

describe.for(['cpu', 'gpu'])('the %s back end', (backend) => {
  test.skipIf(backend === 'gpu' && !findVulkanDriver()).for(['k3', 'cumulant-chain', 'phase2-best'])(
    'agrees with the reference on %s',
    { timeout: 180_000 },
    async (name) => {
      const small = { width: 32, depth: name === 'phase2-best' ? 9 : 5 }
      const expected = await predict(presetNamed(name), small)
      expectClose(await predict(presetNamed(name), small, undefined, backend), expected, 2e-5)
    },
  )
})

describe('never fails', async () => {
  const cpu = await openBackend('cpu', { threads: 1 })
  afterAll(() => cpu.dispose())

  test.for(['k3', 'phase2-best'])('%s stays finite in float32 on degenerate weights', async (name) => {
    const narrow = { width: 16, depth: 10 }
    const program = compile(presetNamed(name), roundOf(narrow))
    const prepared = await cpu.prepare(program, { wanted: [program.output] })
    const changes = {
      'a dead layer': (x, _, layer) => (layer === 2 ? -Math.abs(x) : x),
      'a layer of zeros': (x, _, layer) => (layer === 4 ? 0 : x),
      'equal columns': (_, at) => (Math.floor(at / narrow.width) % 3 ? 0.3 : -0.4),
      'always on': Math.abs,
      'large activations': (x) => 3 * x,
    }
    for (const [what, change] of Object.entries(changes)) {
      const weights = weightsFor(narrow).map((ws, layer) => ws.map((x, at) => change(x, at, layer)))
      const means = (await prepared.run({ weights, seed: 0 })).get(program.output)
      expect(means.every(Number.isFinite), what).toBe(true)
    }
    await prepared.dispose()
  })

  test('every shape and setting compiles', () => {
    const blocks = presetNamed('phase2-best').blocks.filter(({ id }) =>
      ['shortcuts', 'pruning', 'basis', 'chain'].includes(id),
    )
    const settings = blocks.flatMap(({ id, type }) =>
      builtInBlocks.get(type).declaration.parameters.map(({ name, kind, minimum, maximum }) => {
        const bounds = { min: minimum, max: Math.min(maximum, 5) }
        const values = {
          boolean: fc.boolean,
          integer: fc.integer,
          number: (range) => fc.double({ ...range, noNaN: true }),
        }
        return values[kind](bounds).map((value) => `${id}.${name}=${value}`)
      }),
    )
    const shapes = fc.record({
      width: fc.integer({ min: 4, max: 300 }),
      depth: fc.integer({ min: 1, max: 9 }),
    })
    fc.assert(
      fc.property(
        shapes,
        fc.tuple(...settings),
        (size, chosen) => void compile(variant([], chosen), roundOf(size)),
      ),
      { seed: 1, numRuns: 60 },
    )
  })
})

test.for([
  ['phase2-best', 0.128],
  ['phase2-local', 0.206],
  ['cumulant-chain', 0.761],
])('%s keeps to its share of the budget, and within the limits of the grader', ([name, share]) => {
  const round = rounds.phase2
  const program = compile(presetNamed(name), round)
  const billed = bill(program, round)
  expect(billed.utilization).toBeLessThan(share)
  const warnings = checkProgram({ program, round, bill: billed }).filter(({ state }) => state !== 'pass')
  expect(warnings.map(({ id }) => id)).toEqual([])
})
