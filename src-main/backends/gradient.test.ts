import fc from 'fast-check'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { withRecomputing } from '#shared/array/gradient/recompute'
import * as np from '#shared/array/index'
import { withInputs } from '#shared/array/passes'
import { sizeOf, type Op, type Program } from '#shared/array/program'
import { input, trace, traceOnto, type Tensor } from '#shared/array/trace'
import { RULES } from '#shared/array/gradient/rules'
import { resolveRound } from '#shared/contest/rounds'
import { dot } from '#shared/contest/statistics'
import { peakMemory } from '#shared/meter/memory'
import { compile } from '#shared/pipeline/compile'
import { presetNamed } from '#shared/pipeline/presets/index'
import { Generator } from '#shared/random/generator'
import { ALL_LARGE, expectClose, outputOf, programOf, weightsFor } from '#test/backends'
import { MOVE_COUNT, nestedProgram, singleMove } from '#test/programs'
import { findVulkanDriver } from '#test/tools'
import { openBackend, type Backend, type Data, type Inputs } from '.'
import { openCpu } from './cpu'
import { referenceBackend } from './reference'

const normals = (count: number, seed: number): Float64Array =>
  Float64Array.from(Generator.fromSeed(seed).standardNormal(count, 'float64'))

/** A random sum of a program's output as `loss`, and its slope at each input under that input's name. */
function differentiated(program: Program): Program {
  return traceOnto(program, (tensorAt) => {
    const output = tensorAt(program.output)
    const count = sizeOf(output.shape)
    const mix = np.constant([...normals(count, 5)])
    const loss = np.sum(np.multiply(np.reshape(output, [count]), mix))
    const sources = program.nodes.flatMap(({ op, attributes }, id) =>
      op === 'input' ? [[attributes.name, tensorAt(id)] as const] : [],
    )
    const slopes = np.grad(
      loss,
      sources.map(([, x]) => x),
    )
    return {
      output,
      results: { loss, ...Object.fromEntries(sources.map(([name], at) => [name, slopes[at]])) },
    }
  })
}

/** With its weights as inputs. */
function ofWeights(program: Program): { program: Program; inputs: Inputs } {
  const weights = weightsFor(program)
  const layers = program.nodes.flatMap(({ op, attributes }, id) =>
    op === 'weights'
      ? [{ name: `W${attributes.layer}`, id, data: Float64Array.from(weights[attributes.layer]) }]
      : [],
  )
  return {
    program: differentiated(
      withInputs(program, Object.fromEntries(layers.map(({ name, id }) => [name, id]))),
    ),
    inputs: Object.fromEntries(layers.map(({ name, data }) => [name, data])),
  }
}

async function resultsOf(
  backend: Backend,
  program: Program,
  inputs: Inputs,
  names = Object.keys(program.results),
) {
  const prepared = await backend.prepare(program, { wanted: names.map((name) => program.results[name]) })
  const values = await prepared.run({ weights: [], seed: 1, inputs })
  await prepared.dispose()
  return Object.fromEntries(names.map((name) => [name, values.get(program.results[name])!]))
}

/** Along a random direction, in float64. */
async function expectTrueSlope(program: Program, inputs: Inputs, step = 1e-6): Promise<void> {
  const names = Object.keys(inputs)
  const directions = names.map((name, at) => normals(inputs[name].length, 10 + at))
  const lossAt = async (distance: number) => {
    const moved = names.map((name, at) => [
      name,
      inputs[name].map((x, i) => x + distance * directions[at][i]),
    ])
    return (await resultsOf(referenceBackend, program, Object.fromEntries(moved), ['loss'])).loss[0]
  }
  const slopes = await resultsOf(referenceBackend, program, inputs)
  const slope = names.reduce((total, name, at) => total + dot(slopes[name], directions[at]), 0)
  expectClose([slope], [((await lossAt(step)) - (await lossAt(-step))) / (2 * step)], 2e-6)
}

function traced(body: (...xs: Tensor[]) => Tensor, ...shapes: number[][]): [Program, Inputs] {
  const program = trace({ width: 2, depth: 1 }, () => ({
    output: body(...shapes.map((shape, at) => input(`x${at}`, shape))),
  }))
  const inputs = shapes.map((shape, at) => [`x${at}`, normals(sizeOf(shape), at)])
  return [differentiated(program), Object.fromEntries(inputs)]
}

const sample = <Value>(arbitrary: fc.Arbitrary<Value>, numRuns: number) =>
  fc.sample(arbitrary, { seed: 1, numRuns })
const moves = Array.from({ length: MOVE_COUNT }, (_, index) => sample(singleMove(index), 8)).flat()

describe('against finite differences in float64', () => {
  test('every rule', async () => {
    for (const move of moves) {
      const { program, inputs } = ofWeights(move)
      await expectTrueSlope(program, inputs)
    }
    const met = new Set(moves.flatMap(({ nodes }) => nodes.map(({ op }) => op)))
    expect((Object.keys(RULES) as Op[]).filter((op) => !met.has(op))).toEqual(['input'])
  })

  test('random nested programs', async () => {
    for (const nested of sample(nestedProgram, 40)) {
      const { program, inputs } = ofWeights(nested)
      await expectTrueSlope(program, inputs)
    }
  })

  const indices = (values: number[]) => np.constant(values, [values.length], 'int64')
  test.each<[string, (...xs: Tensor[]) => Tensor, ...number[][]]>([
    ['a vector times a stack', np.matmul, [3], [2, 3, 4]],
    ['a stack times a vector', np.matmul, [2, 4, 3], [3]],
    ['a matrix times a stack', np.matmul, [4, 3], [2, 3, 5]],
    ['stacks that broadcast', np.matmul, [2, 1, 4, 3], [3, 3, 5]],
    ['broadcasting on inner axes', np.multiply, [2, 1, 4], [3, 1]],
    ['reductions of a stack', (x) => np.add(np.max(x, 1), np.add(np.mean(x, 1), np.sum(x))), [2, 3, 4]],
    ['a long step', (x) => np.slice(x, 1, 1, 8, 3), [2, 9, 2]],
    ['slices that overlap', (x) => np.multiply(np.slice(x, 0, 0, 3), np.slice(x, 0, 2, 5)), [6, 2]],
    ['indices that repeat or count back', (x) => np.take(x, indices([2, -1, 0, 2, 3]), 1), [2, 4, 3]],
    ['the middle of a sort', (x, v) => np.take(x, np.slice(np.argsort(v), 0, 1, 4)), [6, 2], [6]],
    ['a sort of fewer places', (x, v) => np.take(x, np.argsort(v)), [6], [3]],
    ['numbers in a stack', (a, b) => np.stack([np.sum(a), np.max(b)]), [3], [2]],
    ['a number as a vector', (a) => np.expand(np.sum(a), 0), [3]],
    ['a number on a diagonal', (x, a) => np.withDiagonal(x, np.sum(a)), [3, 3], [2]],
    ['a lopsided sandwich', np.sandwich, [3, 3], [3, 2]],
    ['the R of a QR', (x) => np.square(np.qr(x).R), [5, 3]],
    ['the eigenvalues of a lower triangle', (x) => np.eigh(x).values, [4, 4]],
    ['the factor of a lower triangle', (x) => np.cholesky(np.add(x, np.multiply(np.eye(4), 9))), [4, 4]],
    ['a lopsided system', np.solve, [4, 4], [4, 2]],
  ])('%s', (_, body, ...shapes) => expectTrueSlope(...traced(body, ...shapes)))

  test.each([
    ['phase2-best', 32, 9],
    ['cumulant-chain', 12, 5],
    ['exact-pairs', 8, 3],
    ['champion', 8, 3],
  ])('%s along its weights', async (name, width, depth) => {
    const { program, inputs } = ofWeights(
      compile(presetNamed(name), resolveRound({ round: 'phase2', width, depth })),
    )
    await expectTrueSlope(program, inputs, 1e-8)
  })
})

describe('at a guard', () => {
  const x = [-1, 0, 0.25, 1, 200]
  test.each([
    ['sqrt(max(x, 0))', [0, 0, 1, 0.5, 0.5 / Math.sqrt(200)]],
    ['sqrt(x^2)', [-1, 0, 1, 1, 1]],
    ['x > 0 ? x * log(x) : 0', [0, 0, Math.log(0.25) + 1, 1, Math.log(200) + 1]],
    ['x != 0 ? x^2 * (1 / x) : 0', [1, 0, 1, 1, 1]],
    ['x < 10 ? exp(x)^2 : 1', x.map((each) => (each < 10 ? 2 * Math.exp(2 * each) : 0))],
    ['asin(clip(x, -1, 1))', [0, 1, 1 / Math.sqrt(1 - 0.25 ** 2), 0, 0]],
  ])('%s has a finite slope', async (text, expected) => {
    const program = trace({ width: 2, depth: 1 }, () => {
      const source = input('x', [x.length])
      const output = np.sum(np.formula(text, { x: source }))
      return { output, results: { slope: np.grad(output, [source])[0] } }
    })
    const backend = await openBackend('cpu')
    expectClose((await resultsOf(backend, program, { x: Float32Array.from(x) })).slope, expected, 1e-6)
    await backend.dispose()
  })

  test('equal eigenvalues and dependent columns', async () => {
    const [program] = traced((m) => np.add(np.eigh(m).vectors, np.qr(m).Q), [3, 3])
    const { x0 } = await resultsOf(referenceBackend, program, {
      x0: Float64Array.of(1, 0, 0, 0, 1, 0, 0, 0, 0),
    })
    expect(Math.max(...x0.map(Math.abs))).toBeLessThan(10)
  })
})

const expectSame = (actual: Record<string, Data>, expected: Record<string, Data>, tolerance: number) => {
  for (const name in expected) {
    const size = Math.max(1, ...expected[name].map(Math.abs))
    const [x, y] = [actual, expected].map((each) => each[name].map((value) => value / size))
    expectClose(x, y, tolerance)
  }
}

describe.each([
  ['CPU', () => openCpu(1, ALL_LARGE), 4],
  ...(findVulkanDriver() ? [['GPU', () => openBackend('gpu'), 8] as const] : []),
] as const)('the %s', (_, open, stride) => {
  let backend: Backend
  beforeAll(async () => void (backend = await open()))
  afterAll(() => backend.dispose())

  test("gives the reference's slopes", async () => {
    for (const move of moves.filter((_, at) => at % stride === 0)) {
      const { program, inputs } = ofWeights(move)
      expectSame(
        await resultsOf(backend, program, inputs),
        await resultsOf(referenceBackend, program, inputs),
        1e-4,
      )
    }
  })

  test('keeps the digits of tanh and asinh, near 0 and far from it', async () => {
    const x = Array.from({ length: 400 }, (_, at) => Math.fround((-1.2) ** (at - 200)))
    const values = await outputOf(
      backend,
      programOf(() => [np.tanh(np.constant(x)), np.arcsinh(np.constant(x))]),
    )
    const ratios = [...x.map(Math.tanh), ...x.map(Math.asinh)].map((expected, at) => values[at] / expected)
    expectClose(ratios, Array(800).fill(1), 3e-6)
  })
})

test('computing layers again changes no slope, and memory then follows the widest layer', async () => {
  const cpu = await openCpu(1, ALL_LARGE)
  onTestFinished(() => cpu.dispose())
  const sampler = (depth: number) =>
    trace({ width: 8, depth }, (weights) => {
      let h = np.normal([512, 8])
      np.loop('layer', 0, depth, (layer) => {
        h = np.formula('h + tanh(tanh(tanh(h @ W) @ W) * h)^2', { h, W: weights[layer] })
      })
      return { output: h }
    })
  const { program, inputs } = ofWeights(sampler(12))
  const lean = withRecomputing(program, [program.results.loss], { largeElements: 100, keptBytes: 0 })
  expectSame(await resultsOf(cpu, lean, inputs), await resultsOf(cpu, program, inputs), 1e-5)
  const arrays = (each: Program) => peakMemory(each).bytes / (4 * 512 * 8)
  expect(arrays(program)).toBeGreaterThan(4 * 12)
  expect(arrays(lean)).toBeLessThan(12 + 12)
})
