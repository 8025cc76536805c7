/** What every back end promises, beyond single operations. */
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import * as np from '#shared/array/index'
import type { Tensor } from '#shared/array/index'
import { withInputs } from '#shared/array/passes'
import { resolveRound } from '#shared/contest/rounds'
import { compile } from '#shared/pipeline/compile'
import { presetNamed, presets } from '#shared/pipeline/presets/index'
import { Generator } from '#shared/random/generator'
import { expectClose, outputOf, programOf, weightsFor } from '#test/backends'
import { findVulkanDriver } from '#test/tools'
import { NumericalError, describeBackends, openBackend, type Backend, type GpuLink } from './index'
import { referenceBackend } from './reference'

const hasGpu = Boolean(findVulkanDriver())

describe.for(['reference', 'cpu', 'gpu'] as const)('%s', (name) => {
  const check = test.skipIf(name === 'gpu' && !hasGpu)
  let backend: Backend
  beforeAll(async () => void (backend = await openBackend(name, { threads: 1 })))
  afterAll(() => backend.dispose())

  check('draws as numpy does, even where it skips an earlier draw', async () => {
    const program = programOf(() => [
      np.normal([5], 'float32'),
      np.normal([3], 'float64'),
      np.normal([4], 'float32'),
    ])
    const last = program.nodes.findLastIndex(({ op }) => op === 'normal')
    const generator = Generator.fromSeed(9)
    const draws = (
      [
        [5, 'float32'],
        [3, 'float64'],
        [4, 'float32'],
      ] as const
    ).map(([count, dtype]) => [...generator.standardNormal(count, dtype)])
    expect([...(await outputOf(backend, program, 9))]).toEqual(draws.flat())
    const prepared = await backend.prepare(program, { wanted: [last] })
    expect([...(await prepared.run({ weights: weightsFor(program), seed: 9 })).get(last)!]).toEqual(draws[2])
  })

  check('starts from inputs, and serves many MLPs with one preparation', async () => {
    const program = programOf(([w]) => np.add(np.sum(np.square(w), 0), np.sqrt(np.constant([4, 9]))))
    const sum = program.nodes.findIndex(({ op }) => op === 'sum')
    const fresh = await backend.prepare(program, { wanted: [program.output, sum] })
    for (const scale of [1, 2]) {
      const values = await fresh.run({ weights: [Float32Array.of(scale, 0, 0, 3)], seed: 0 })
      expect([...values.get(program.output)!]).toEqual([scale ** 2 + 2, 12])
      expect([...values.get(sum)!]).toEqual([scale ** 2, 9])
    }
    const resumed = await backend.prepare(withInputs(program, { sum }), { wanted: [program.output, sum] })
    const input = { weights: weightsFor(program), seed: 0 }
    const values = await resumed.run({ ...input, inputs: { sum: Float64Array.of(10, 20) } })
    expect([...values.get(program.output)!, ...values.get(sum)!]).toEqual([12, 23, 10, 20])
    await expect(resumed.run(input)).rejects.toThrow('"sum" needs 2 values, and has none')
    await expect(fresh.run({ weights: [], seed: 0 })).rejects.toThrow('not those of a 2×1 network')
  })

  check('does not take for fixed what follows from an input', async () => {
    const program = programOf(() => np.sqrt(np.constant([4, 9])))
    const prepared = await backend.prepare(withInputs(program, { x: 0 }), { wanted: [program.output] })
    for (const x of [16, 25]) {
      const values = await prepared.run({ weights: [], seed: 0, inputs: { x: Float32Array.of(x, 1) } })
      expect([...values.get(program.output)!]).toEqual([Math.sqrt(x), 1])
    }
  })

  check('gives results that the caller may overwrite', async () => {
    const program = programOf(() => np.negative(np.ones([2])))
    const prepared = await backend.prepare(program, { wanted: [program.output] })
    const run = async () =>
      (await prepared.run({ weights: weightsFor(program), seed: 0 })).get(program.output)!
    ;(await run()).fill(7)
    expect([...(await run())]).toEqual([-1, -1])
  })

  const failures: [string, (w: Tensor) => Tensor, number[]][] = [
    ['not positive definite', np.cholesky, [1, 2, 2, 1]],
    ['singular', (w) => np.solve(w, np.ones([2])), [1, 2, 2, 4]],
    ['did not converge', (w) => np.eigh(w).values, [1, NaN, NaN, 1]],
    ['not symmetric', np.asSymmetric, [1, 0.5, 0.5001, 1]],
    ['holds a NaN', np.asSymmetric, [NaN, 0, 0, 1]],
    ['out of bounds', (w) => np.take(w, np.cast(np.diagonal(w), 'int64')), [2, 0, 0, 1]],
  ]
  check.for(failures)('fails one MLP as "%s", and goes on to the next', async ([cause, body, bad]) => {
    const program = programOf(([w]) => body(w))
    const prepared = await backend.prepare(program, { wanted: [program.output] })
    const run = (weights: number[]) => prepared.run({ weights: [Float32Array.from(weights)], seed: 0 })
    const error = await run(bad).catch((thrown) => thrown)
    expect(error).toBeInstanceOf(NumericalError)
    expect(error.message).toContain(cause)
    expect((await run([1, 0.5, 0.500001, 1])).get(program.output)!.every(Number.isFinite)).toBe(true)
  })

  check('reports progress that rises to the end', async () => {
    const program = compile(presetNamed('monte-carlo'), resolveRound({ width: 16, depth: 4 }))
    const prepared = await backend.prepare(program, { wanted: [program.output] })
    const seen: number[] = []
    await prepared.run({ weights: weightsFor(program), seed: 0, onProgress: (share) => seen.push(share) })
    expect(seen.length).toBeGreaterThan(1)
    expect(seen).toEqual(seen.toSorted((a, b) => a - b))
    expect(seen.at(-1)).toBeGreaterThanOrEqual(0.99)
  })
})

describe('the fast back ends agree with the reference', () => {
  const agree = (preset: string, width: number, depth: number, flopBudget?: number) => async () => {
    const program = compile(presetNamed(preset), resolveRound({ width, depth, flopBudget }))
    const expected = await outputOf(referenceBackend, program)
    expect(expected.every(Number.isFinite)).toBe(true)
    for (const name of ['cpu', 'gpu'] as const) {
      const backend = await openBackend(name, { threads: 1 })
      expectClose(await outputOf(backend, program), expected, 2e-5)
      await backend.dispose()
    }
  }
  for (const { pipeline } of presets)
    test.skipIf(!hasGpu)(`on ${pipeline.name}`, agree(pipeline.name, 64, 6, 2e9))
  test.skipIf(!hasGpu)('on covariance at 1024×2', agree('covariance', 1024, 2))
})

describe('opening', () => {
  const linkTo = (): GpuLink => ({
    adapter: () => Promise.reject(new Error('no adapter')),
    open: () => Promise.reject(new Error('not opened')),
  })

  test.runIf(process.platform === 'linux')(
    'an NVIDIA card without half precision is told the cause',
    async () => {
      const detailOf = async (name: string) => {
        const adapter = async () => ({ name, isSoftware: false, hasHalfPrecision: false })
        return (await describeBackends({ gpu: { ...linkTo(), adapter } }))[1].detail
      }
      expect(await detailOf('NVIDIA L4')).toContain('drivers before 615.71')
      expect(await detailOf('Intel HD')).toBe('Intel HD, without half precision')
    },
  )

  test('with no adapter the GPU is refused, never replaced by something slower', async () => {
    await expect(openBackend('gpu', { gpu: linkTo() })).rejects.toThrow('cannot start: no adapter')
    const statuses = await describeBackends({ gpu: linkTo() })
    expect(statuses.map(({ name, available }) => [name, available])).toEqual([
      ['cpu', true],
      ['gpu', false],
      ['reference', true],
    ])
  })
})
