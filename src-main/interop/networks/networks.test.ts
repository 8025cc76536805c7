import { copyFileSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { beforeAll, expect, onTestFinished, test } from 'vitest'
import { mlpKey } from '#shared/contest/seeds'
import { jsonOf, whetstone } from '#test/commands'
import { preset, testEngine } from '#test/engine'
import { runScript } from '#test/whest'
import { refuseUnpicked } from '../../app/picked-paths'
import { resolveSuite } from '../../experiments/suites'
import { npzBytes } from '../../files/npz'
import { unwatched } from '../../runtime/jobs'
import { weightsOf } from '../../runtime/weights'

const engine = testEngine()
const at = (name: string) => join(engine.home, name)
const suiteOf = (names: string, rest = {}) => ({
  round: {},
  mlps: {
    kind: 'weights' as const,
    files: names.split(' ').map((name) => ({ path: at(name), ...rest })),
    ...rest,
  },
})
const mlpsOf = async (names: string, rest = {}) =>
  (await resolveSuite(engine.host, suiteOf(names, rest), unwatched)).members.map(({ mlp }) => mlp)
let numpy: { weights: number[][]; means: number[]; errors: number[] }

beforeAll(() => {
  numpy = runScript('make_networks.py', engine.home)
  writeFileSync(at('cut.safetensors'), readFileSync(at('F32.safetensors')).subarray(0, -4))
  copyFileSync(at('torch.npz'), at('misnamed.safetensors'))
  copyFileSync(at('torch.npz'), at('model.pt'))
  const dump = readFileSync(at('dump.npz'))
  writeFileSync(at('damaged.npz'), dump.fill(0, 2000, 2016))
})

test.for<[string, object?]>([
  ['contest.npz'],
  ['doubles.npz'],
  ['torch.npz'],
  ['unnamed.npz', { layout: 'in-out' }],
  ['dump.npz', { count: 1 }],
  ...['F16', 'BF16', 'F32', 'F64'].map((dtype) => [`${dtype}.safetensors`]),
])('%s gives the same network, with the same key and seed', async ([name, rest]) => {
  const [[mlp], [usual]] = [await mlpsOf(name, rest), await mlpsOf('contest.npz')]
  expect([mlpKey(mlp), mlp.seed]).toEqual([mlpKey(usual), usual.seed])
  expect((await weightsOf(mlp)).map((layer) => [...layer])).toEqual(numpy.weights)
})

test('a file of several networks is a suite, and so are several files', async () => {
  const keys = (await mlpsOf('dump.npz')).map(mlpKey)
  expect(new Set(keys).size).toBe(3)
  for (const name of ['stack.npz', 'stack.safetensors'])
    expect((await mlpsOf(name)).map(mlpKey)).toEqual(keys)
  const files = [{ path: at('torch.npz') }, { path: at('contest.npz'), layout: 'out-in' }]
  const { members } = await resolveSuite(
    engine.host,
    { round: {}, mlps: { kind: 'weights', files } },
    unwatched,
  )
  expect(members.map(({ mlp, name }) => [name, mlpKey(mlp)])).toEqual([
    ['torch.npz', keys[0]],
    ['contest.npz', keys[2]],
  ])
})

test.for<[string, string, object?]>([
  ['unnamed.npz', 'which way round its matrices are'],
  ['biases.safetensors', 'has biases ("net.0.bias")'],
  ['biases.npz', 'has biases ("biases")'],
  ['gains.npz', '"gains" (12×6) is not a layer'],
  ['oblong.npz', '"net.24.weight" is 2×6, and every layer must be square'],
  ['unordered.npz', 'do not show which layer comes first'],
  ['infinite.npz', 'layer 3 has a weight that is not a finite float32'],
  ['whole.npz', 'weights must be floats'],
  ['deep.npz', 'depth must be a whole number from 1 to 256'],
  ['damaged.npz', '"weights" is damaged'],
  ['cut.safetensors', 'cut short'],
  ['misnamed.safetensors', 'not a .safetensors file'],
  ['model.pt', 'safetensors.torch.save_file'],
  ['absent.npz', 'There is no file'],
  ['contest.npz shallow.npz', 'A suite has one shape'],
  ['contest.npz torch.npz', 'one MLP would count twice'],
  ['dump.npz', 'only 3 networks, not 4', { count: 4 }],
])('%s is refused: %s', async ([names, cause, rest]) => {
  await expect(mlpsOf(names, rest)).rejects.toMatchObject({
    name: 'UserError',
    message: expect.stringContaining(cause),
  })
})

test("the command line bakes a network's truth, which agrees with numpy, and writes it as a dataset", async () => {
  const options = ['--weights', 'unnamed.npz', '--layout', 'in-out', '--n-samples', '4e6', '--backend', 'cpu']
  const { mlps, dataset } = await jsonOf(whetstone(['bake', ...options, '--output', 'written'], engine.home))
  expect(Math.max(...numpy.means)).toBeGreaterThan(0.01)
  mlps[0].final_means.forEach((mean, neuron) =>
    expect(Math.abs(mean - numpy.means[neuron])).toBeLessThanOrEqual(4.5 * numpy.errors[neuron] + 1e-6),
  )
  const { members } = await resolveSuite(
    engine.host,
    { round: {}, mlps: { kind: 'dataset', source: dataset } },
    unwatched,
  )
  const [mlp] = await mlpsOf('contest.npz')
  expect([mlpKey(members[0].mlp), members[0].mlp.seed]).toEqual([mlpKey(mlp), mlp.seed])
})

test('a file that is saved again is scored anew, and its old run is not redrawn from it', async () => {
  const request = {
    pipeline: preset('covariance'),
    suite: suiteOf('latest.npz'),
    truth: { samples: 1000 },
    backend: 'cpu',
  }
  const runs = []
  for (const name of ['contest.npz', 'stack.npz']) {
    copyFileSync(at(name), at('latest.npz'))
    runs.push(await engine.finish(engine.call('startRun', request)))
  }
  expect(runs[1].score.mlps).toHaveLength(3)
  const inspect = ({ runId }) => engine.call('neuronErrors', { subject: { runId }, mlp: 0 })
  await inspect(runs[1])
  writeFileSync(at('latest.npz'), readFileSync(at('shallow.npz')))
  await expect(inspect(runs[1])).rejects.toThrow('no longer holds the MLPs that it scored')
})

test("a fit is judged on the user's networks that it left out, or says that it is not", async () => {
  const notices = []
  onTestFinished(engine.subscribe((event) => event.type === 'notice' && notices.push(event.message)))
  const all = await mlpsOf('dump.npz')
  const files = [{ path: at('unnamed.npz'), layout: 'out-in' }, { path: at('four.npz') }]
  const layers = await weightsOf(all[0])
  const scaled = [1, 2, 3, 4].flatMap((factor) =>
    layers.flatMap((layer, at) => [...layer].map((weight) => (at ? weight : factor * weight))),
  )
  writeFileSync(
    at('four.npz'),
    npzBytes({ weights: { shape: [4, 12, 6, 6], data: Float32Array.from(scaled) } }),
  )
  const judgedOn = async (count) => {
    const { report } = await engine.finish(
      engine.call('startFit', {
        ...{
          pipeline: preset('readout-scale'),
          maxSteps: 1,
          truth: { samples: 1000 },
          backend: 'cpu',
        },
        suite: { round: {}, mlps: { kind: 'weights', files, count } },
        parameters: [{ block: 'readout', parameter: 'scale' }],
      }),
    )
    return (await engine.call('getRun', { id: report.afterRunId })).score.mlps.map(({ name }) => name)
  }
  expect([await judgedOn(2), notices]).toEqual([['four.npz 2', 'four.npz 3', 'four.npz 4'], []])
  expect([await judgedOn(3), notices]).toEqual([
    ['MLP 1', 'MLP 2', 'MLP 3'],
    [expect.stringContaining('are random ones')],
  ])
})

test('a page reaches only weights that were picked, now or before', async () => {
  const path = at('picked.npz')
  copyFileSync(at('contest.npz'), path)
  const asking =
    (method, input, picked = []) =>
    () =>
      refuseUnpicked(method, input, picked, engine.host.store)
  const fit = { suite: suiteOf('contest.npz'), test: suiteOf('picked.npz').mlps }
  expect(asking('startFit', fit)).toThrow('not picked')
  expect(asking('startOpenWeights', { path })).toThrow('not picked')
  expect(asking('startOpenWeights', { path }, [path])).not.toThrow()
  await engine.finish(engine.call('startOpenWeights', { path }))
  expect(asking('startFit', fit)).not.toThrow()
  await engine.call('forgetWeights', { path })
  expect(asking('startFit', fit)).toThrow('not picked')
  expect(asking('setSetting', { key: 'conditions', value: fit })).not.toThrow()
})
