import { spawnSync } from 'node:child_process'
import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { resolveRound } from '#shared/contest/rounds'
import { suiteMlps } from '#shared/contest/seeds'
import { generateWeights } from '#shared/contest/weights'
import { bestShape, slopeOf } from '#shared/explanation/slope'
import { splitValues } from '#shared/pipeline/value-list'
import { jsonOf, whetstone } from '#test/commands'
import { preset, testEngine } from '#test/engine'
import { scratchFolder } from '#test/scratch'
import { withStep } from '#test/steps'
import { projectRoot, python } from '#test/tools'
import { npzBytes, withNpz } from '../../files/npz'

const engine = testEngine()
const round = { round: 'phase1', width: 48, depth: 4 } as const
const { width, depth } = resolveRound(round)
const suite = { round, mlps: { kind: 'seed', seed: '3', count: 5 } } as const
const conditions = { suite, truth: { samples: 200_000 }, backend: 'cpu' } as const
const chain = preset('phase2-best')
const rms = (values) => Math.hypot(...values) / Math.sqrt(values.length)

const dump = (pipeline, values, output = join(scratchFolder(), 'values.npz'), more = {}) =>
  engine.finish(engine.call('startDump', { ...conditions, pipeline, values, output, ...more }))
const read = ({ path }) =>
  withNpz(path, async (arrays) => {
    const found = {}
    for (const { name, shape, read } of arrays) found[name] = { shape, data: [...(await read())] }
    return found
  })

describe('a dump', () => {
  test("holds each MLP's values, formulas, truth and weights in order, from one pass", async () => {
    const sent = engine.sent.length
    const names = 'chain.estimate, preMean,twice=max(2 * preMean, -100),legs\ntruth,weights,newError'
    const file = await read(await dump(chain, splitValues(names)))
    expect(engine.sent.slice(sent).filter(({ name }) => name === 'predict')).toHaveLength(5)
    expect(Object.keys(file).sort().join()).toBe(
      'chain.estimate,legs,newError,preMean,prediction,truth,twice,weights',
    )

    const { mlps } = await engine.finish(
      engine.call('startPredict', { pipeline: chain, suite, backend: 'cpu' }),
    )
    const close = (values) => values.map((value) => expect.closeTo(value, 4))
    expect(file.prediction).toEqual({
      shape: [5, depth, width],
      data: close(mlps.flatMap(({ means }) => means.flat())),
    })
    expect(file['chain.estimate']).toEqual(file.prediction)
    expect(file.twice.data).toEqual(file.preMean.data.map((value) => 2 * value))
    const weights = suiteMlps({ width, depth }, '3', 5).flatMap((mlp) =>
      generateWeights(mlp).flatMap((W) => [...W]),
    )
    expect(file.weights).toEqual({ shape: [5, depth, width, width], data: weights })
    const errors = file.truth.data.map((mean, at) => mean - file.prediction.data[at])
    expect(rms(errors)).toBeLessThan(0.02)
    expect(file.newError.data.slice(0, width)).toEqual(close(errors.slice(0, width)))

    const [, , legs, hubs] = file.legs.shape
    const hubsAt = (layer, leg) =>
      file.legs.data
        .slice((layer * legs + leg) * hubs * width)
        .slice(0, hubs * width)
        .findIndex(Number.isNaN) / width
    expect([0, 1, 2].map((layer) => hubsAt(layer, 1))).toEqual([0, width, 2 * width])
  })

  test('gives a new error only where one is made', async () => {
    const covariance = preset('covariance')
    const planted = withStep(covariance, covariance.output, { expression: 'mean + 0.1 * cs(W)', layers: '2' })
    const { data } = (await read(await dump(planted, ['newError']))).newError
    const sizes = [0, 1, 2, 3].map((layer) => rms(data.slice(layer * width, (layer + 1) * width)))
    expect(Math.max(...sizes.toSpliced(1, 1))).toBeLessThan(sizes[1] / 3)
  })

  test('names each fault, and replaces no file but an earlier dump', async () => {
    const folder = scratchFolder()
    const [output, trained] = ['values.npz', 'trained.npz'].map((name) => join(folder, name))
    writeFileSync(trained, npzBytes({ gains: { shape: [1], data: Float32Array.of(1) } }))
    const faults = {
      'There is no value "skw"': () => dump(chain, ['skw'], output),
      '"skw" is not defined': () => dump(chain, ['a=skw^2'], output),
      'A formula needs a name': () => dump(chain, ['skew^2'], output),
      'Two arrays would be named "truth"': () => dump(chain, ['truth', 'truth=skew'], output),
      'with the block whose values it reads': () => dump(preset('champion'), ['a=mean'], output),
      'must end in .npz': () => dump(chain, [], join(folder, 'mine.json')),
      'no such file or folder': () => dump(chain, [], join(folder, 'missing/values.npz')),
      'is not an earlier dump': () => dump(chain, [], trained),
      'Every MLP failed': () =>
        dump(withStep(chain, 'chain', { value: 'estimate', expression: 'log(-mean)' }), [], output),
      'for each MLP, and the limit': () =>
        dump(chain, ['legs'], output, { suite: { ...suite, round: { round: 'phase2' } } }),
    }
    for (const [message, attempt] of Object.entries(faults)) await expect(attempt()).rejects.toThrow(message)
    expect(readdirSync(folder)).toEqual(['trained.npz'])

    await dump(chain, ['skew'], output)
    const first = await read(await dump(chain, ['weights'], output))
    const own = { suite: { round: {}, mlps: { kind: 'weights', files: [{ path: output }] } } }
    await expect(dump(chain, [], output, own)).rejects.toThrow('holds the networks that are being read')
    expect((await read(await dump(chain, [], undefined, own))).prediction).toEqual(first.prediction)
  })

  test("goes to a plot by the docs' command and notebook", async () => {
    const page = readFileSync(join(projectRoot, 'docs/explain.md'), 'utf8')
    const [line] = /(?<=^whetstone )dump .*/m.exec(page)
    const [cell] = /(?<=```python\n)[^`]*/.exec(page)
    await jsonOf(whetstone(line.replaceAll("'", '').split(' '), engine.home))
    const plotless = `import sys, unittest.mock as mock
sys.modules["matplotlib"] = sys.modules["matplotlib.pyplot"] = mock.Mock()
${cell}
print(*(len(axis) for axis in plt.scatter.call_args.args))`
    const { stdout, stderr } = spawnSync(python, ['-c', plotless], { cwd: engine.home, encoding: 'utf8' })
    expect(stdout, stderr).toMatch(/times the term removes \d+% of the new error\n2048 2048/)

    const listed = await jsonOf(whetstone(['values', 'warmup-best']))
    expect(listed).toContainEqual(expect.objectContaining({ name: 'chain.skew', shape: [256] }))
  })
})

describe('an inspected value', () => {
  const inspect = (pipeline, value, more = {}) =>
    engine.call('inspectValue', { subject: { request: { ...conditions, pipeline } }, mlp: 1, value, ...more })
  const gapOf = ({ own, sampled }) => rms(own.map((value, at) => value - sampled.entries[at])) / sampled.noise

  test("is within the sample's noise where it is exact, and not where it is corrupted", async () => {
    for (const value of ['preVariance', 'gate', 'kurtosis', 'preCovariance', 'covariance']) {
      const [first] = (await inspect(preset('cumulant-chain'), value)).layers
      expect(gapOf(first), value).toBeLessThan(1.6)
    }
    const { layers } = await inspect(
      withStep(chain, 'chain', { value: 'skew', expression: 'skew + 0.2', layers: '1' }),
      'skew',
    )
    expect(gapOf(layers[0])).toBeGreaterThan(20)
  })

  test('shows the term that an estimator lacks as a slope, with the factor of the theory', async () => {
    const skewless = withStep(chain, 'chain', { value: 'skew', expression: '0', layers: '2' })
    const { layers, block } = await inspect(skewless, 'skew', { isSampled: true })
    expect([block, bestShape(layers[1])]).toEqual([null, 'he1'])
    const { slope, isClear } = slopeOf(layers[1], 'he1')
    expect([slope, isClear]).toEqual([expect.closeTo(-1 / 6, 1), true])
    expect(slopeOf(layers[0], 'he1').isClear).toBe(false)
  })

  test("may be a block's own array or a formula, and needs no second pass for another vector", async () => {
    const legs = await inspect(chain, 'legs')
    expect(legs).toMatchObject({ entries: 'sums', block: 'chain' })
    expect(legs.layers.map(({ byNeuron, sampled }) => [byNeuron?.length, sampled])[1]).toEqual([width, null])
    expect(legs.layers[0].own).toBeNull()
    const z3 = await inspect(chain, 'z3')
    const sent = engine.sent.length
    const z4 = await inspect(chain, 'z4')
    expect(engine.sent).toHaveLength(sent)
    const product = await inspect(chain, 'chain.formula=z3 * z4')
    expect(product.layers[2].own).toEqual(
      z3.layers[2].own.map((value, at) => expect.closeTo(value * z4.layers[2].own[at], 5)),
    )
    await expect(inspect(chain, 'slice', { isSampled: true })).rejects.toThrow('A sample has no "slice"')
  })
})
