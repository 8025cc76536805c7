import { createHash } from 'node:crypto'
import { describe, expect, it } from 'vitest'
import { shifted, withShifter } from '../../test-support/array-blocks'
import { presetWith, resultsOf } from '../../test-support/steps'
import { hashNodes } from '../../src-main/runtime/evaluation/hashes'
import { offerArrays } from '../array/stored'
import { builtInBlocks } from '../blocks'
import { resolveRound } from '../contest/rounds'
import { compile } from './compile'
import { withParameter } from './overrides'
import { parameterValues } from './parameters'

const round = resolveRound({ width: 8, depth: 3 })
const held = new Map()
offerArrays((hash) => held.get(hash))

function array(shape, at) {
  const values = Float32Array.from({ length: shape[0] * shape[1] }, (_, index) => at(index))
  const sha256 = createHash('sha256').update(values).digest('hex')
  held.set(sha256, values)
  return { shape, sha256 }
}

const traced = (pipeline, inputs, shape = round) => compile(pipeline, shape, withShifter, { inputs })
const meansOf = async (program, inputs) => (await resultsOf(program, inputs)).output
const problemOf = (work) => {
  try {
    work()
  } catch (error) {
    return error.problem
  }
}

describe('an array parameter', () => {
  it('adds its own values, and starts as its block says', async () => {
    const [before, after] = await Promise.all(
      [{}, { shift: array([3, 8], (at) => at) }].map((parameters) => meansOf(traced(shifted(parameters)))),
    )
    expect(before).toEqual(await meansOf(compile(presetWith('mean-propagation'), round)))
    after.forEach((mean, at) => expect(mean - before[at]).toBeCloseTo(at, 9))
    const wide = resolveRound({ width: 100, depth: 3 })
    const start = () => parameterValues(shifted({ hidden: 100 }), 'fix.inner', wide, withShifter)
    const { shape, values } = start()
    expect(shape).toEqual([100, 100])
    expect(values.reduce((sum, value) => sum + value ** 2, 0)).toBeCloseTo(100, -1)
    traced(shifted())
    expect(start().values).toEqual(values)
  })

  it('is neither merged with another of its shape nor hashed like it', async () => {
    const square = (outer) => traced(shifted({ hidden: 8, inner: array([8, 8], Math.sin), outer }))
    const programs = [array([8, 8], Math.cos), array([8, 8], Math.sin)].map(square)
    const [one, other] = programs.map((program) => hashNodes(program).digests[program.output])
    expect(one).not.toBe(other)
    expect(await meansOf(programs[0])).not.toEqual(await meansOf(programs[1]))
  })

  it('names the shape that it needs, and values that are not at hand', () => {
    const shift = array([3, 8], Math.sin)
    expect(problemOf(() => traced(shifted({ shift }), [], resolveRound({ width: 8, depth: 5 })))).toEqual({
      block: 'fix',
      parameter: 'shift',
      message: expect.stringMatching(/^shift is 3×8, .* 8×5 network it must be 5×8/),
    })
    expect(problemOf(() => traced(shifted({ shift: { ...shift, sha256: '0'.repeat(64) } }))).message).toMatch(
      /not in .* store/,
    )
    expect(problemOf(() => traced(shifted({ shift: 2 }))).message).toMatch(/cannot be 2. It takes: an array/)
    expect(problemOf(() => traced(shifted({ gain: shift }))).message).toMatch(/gain cannot be .* number/)
    expect(problemOf(() => traced(shifted({ hidden: 2e6 }))).message).toMatch(/at most 12,000,000 values/)
  })
})

describe('parameters as inputs', () => {
  it('change with no new trace', async () => {
    const program = traced(shifted(), ['fix.gain', 'fix.outer'])
    for (const [gain, outer] of [
      [0.5, array([4, 8], Math.sin)],
      [-2, array([4, 8], Math.cos)],
    ]) {
      const inputs = { 'fix.gain': Float32Array.of(gain), 'fix.outer': held.get(outer.sha256) }
      expect(await meansOf(program, inputs)).toEqual(await meansOf(traced(shifted({ gain, outer }))))
      const { output } = await resultsOf(program, inputs, 'cpu')
      const expected = await meansOf(program, inputs)
      output.forEach((mean, at) => expect(mean).toBeCloseTo(expected[at], 4))
    }
  })

  it.each([
    ['phase2-best', 'gains', 16, 12],
    ['champion', 'readout', 16, 4],
    ['champion', 'blend', 16, 4],
    ['fixed-blend', 'blend', 16, 4],
    ['scale-in-chain', 'scale', 16, 4],
  ])('give what %s gives with the numbers of %s set', async (name, id, width, depth) => {
    const shape = resolveRound({ width, depth })
    // With no layer between the two blocks of gains, no plain gain is rounded.
    const pipeline = id === 'gains' ? presetWith(name, 'gains.layer=3') : presetWith(name)
    const { type } = pipeline.blocks.find((block) => block.id === id)
    const paths = builtInBlocks
      .get(type)
      .declaration.parameters.filter(({ kind }) => kind === 'number')
      .map((each) => `${id}.${each.name}`)
    const inputs = Object.fromEntries(
      paths.map((path) => [
        path,
        parameterValues(pipeline, path, shape, builtInBlocks).values.map((value) => 0.9 * value),
      ]),
    )
    const set = paths.reduce((edited, path) => withParameter(edited, path, inputs[path][0]), pipeline)
    const expected = await meansOf(traced(set, [], shape))
    expect(expected).not.toEqual(await meansOf(traced(pipeline, [], shape)))
    const means = await meansOf(traced(pipeline, paths, shape), inputs)
    means.forEach((mean, at) => expect(mean).toBeCloseTo(expected[at], 9))
  })

  it('are refused where a number decides the shape of the program', () => {
    const shape = resolveRound({ width: 64, depth: 16 })
    expect(problemOf(() => traced(presetWith('phase2-best'), ['pruning.live'], shape))).toMatchObject({
      block: 'pruning',
      parameter: 'live',
    })
  })
})
