import { expect, test } from 'vitest'
import { weightsFor } from '#test/backends'
import { evaluate } from '../../src-main/backends'
import { builtInBlocks } from '../blocks'
import { resolveRound } from '../contest/rounds'
import { compile } from './compile'
import { parsePipeline, pipelineText } from './file'
import { applyOverrides } from './overrides'
import { presetNamed, presets } from './presets'
import { problemsOf } from './validate'

const round = resolveRound({ width: 8, depth: 3 })
const champion = presetNamed('champion')
const edited = (id, change, pipeline = champion) => ({
  ...pipeline,
  blocks: pipeline.blocks.map((block) => (block.id === id ? { ...block, ...change } : block)),
})

test('every preset is valid, and survives saving', () => {
  for (const { pipeline } of presets) {
    expect(problemsOf(pipeline, builtInBlocks)).toEqual([])
    expect(parsePipeline(pipelineText(pipeline))).toEqual(pipeline)
  }
})

test.for([
  [edited('readout', { type: 'nope' }), 'Block "readout": There is no block of type "nope".'],
  [edited('readout', { parameters: { scal: 1 } }), 'There is no parameter "scal". It has: scale.'],
  [
    edited('points', { parameters: { rows: 2.5 } }),
    'rows cannot be 2.5. It takes: whole number from 4 to 1000000.',
  ],
  [
    edited('readout', { inputs: { estimate: 'blend' } }),
    'The wires form a cycle: readout → blend → readout.',
  ],
  [edited('readout', { inputs: { estimate: 'points' } }), 'expects estimate, but "points" offers points'],
  [edited('readout', { inputs: { estimate: 'gone' } }), 'there is no such block'],
  [edited('readout', { inputs: {} }), 'Input "estimate" needs a wire of type estimate.'],
  [edited('points', { bypass: true }), 'gets nothing while "points" is bypassed'],
  [edited('points', { id: 'network' }), 'Two blocks have this id.'],
  [
    edited('blend', { inputs: { analytic: 'forward', sampled: 'readout' } }),
    'Block "blend": Input "sampled" needs an estimate with a variance',
  ],
  [{ ...champion, output: '' }, 'The output needs a wire of type estimate.'],
])('a faulty pipeline is refused with its cause: %#', ([pipeline, message]) => {
  expect(() => compile(pipeline, round)).toThrow(message)
})

test('a faulty block that the output does not need leaves the pipeline running', () => {
  const pipeline = {
    ...champion,
    blocks: [...champion.blocks, { id: 'stray', type: 'nope', parameters: {}, inputs: {} }],
  }
  expect(problemsOf(pipeline, builtInBlocks)).toMatchObject([{ block: 'stray', harmless: true }])
  expect(compile(pipeline, round)).toEqual(compile(champion, round))
})

test('bypassing a block is the same as wiring round it', () => {
  const rewired = edited('blend', { inputs: { analytic: 'covariance', sampled: 'forward' } })
  expect(compile(edited('readout', { bypass: true }), round)).toEqual(compile(rewired, round))
})

test('the order of blocks in the file changes nothing', () => {
  expect(compile({ ...champion, blocks: champion.blocks.toReversed() }, round)).toEqual(
    compile(champion, round),
  )
})

test('a step is billed to its own block', () => {
  const { nodes } = compile(presetNamed('exact-pairs'), round)
  expect(new Set(nodes.filter(({ op }) => op === 'exp').map(({ block }) => block))).toEqual(
    new Set(['pairs']),
  )
})

test('settings take numbers as people type them', () => {
  const { blocks } = applyOverrides(
    champion,
    ['points.rows = 2^12', 'points.antithetic=False'],
    builtInBlocks,
  )
  expect(blocks.find(({ id }) => id === 'points').parameters).toEqual({ rows: 4096, antithetic: false })
  expect(() => applyOverrides(champion, ['points.rows'], builtInBlocks)).toThrow('block.parameter=value')
  expect(() => applyOverrides(champion, ['dots.rows=1'], builtInBlocks)).toThrow('There is no block "dots"')
})

const finalLayer = async (pipeline) =>
  (await evaluate(compile(pipeline, round), { weights: weightsFor(round), seed: 0 })).slice(-round.width)

test('a formula block can stand for the readout scale', async () => {
  const scaled = presetNamed('readout-scale')
  const byFormula = edited(
    'readout',
    { type: 'formula', parameters: { p: 0.99187 }, inputs: { a: 'covariance' } },
    scaled,
  )
  expect(await finalLayer(byFormula)).toEqual(await finalLayer(scaled))
  const broken = applyOverrides(byFormula, ['readout.expression=a + b'], builtInBlocks)
  expect(() => compile(broken, round)).toThrow('Block "readout": in "a + b": "b" is not defined')
})
