import { join } from 'node:path'
import fc from 'fast-check'
import { expect, onTestFinished, test } from 'vitest'
import { miniSeeds } from '#shared/contest/mini'
import { officialDataset } from '#shared/contest/official'
import { rounds } from '#shared/contest/rounds'
import { mlpKey, rootMlp, suiteMlps } from '#shared/contest/seeds'
import { altered, seeded, unlessRefused } from '#test/fuzz'
import { report } from '#test/reports'
import { scratchFolder } from '#test/scratch'
import { unwatched } from '../../runtime/jobs'
import { createServices } from '../../runtime/services'
import { getRun, listRuns } from '../../store/runs'
import { pythonJsonText } from '../../files/python-json'
import { importReport } from './import'

function graded({ results, run_config } = report({ round: rounds.phase1 })) {
  const { per_mlp, ...totals } = results
  const evaluation = {
    submission_id: '1',
    state: 'completed',
    config_snapshot: { ...run_config, seed: undefined, n_mlps: 4 },
    results: {
      aggregates: { public: totals },
      per_mlp: per_mlp
        .map(({ mlp_index, mlp_name, ...telemetry }) => ({
          mlp_index,
          mlp_name,
          error_code: null,
          telemetry,
        }))
        .reverse(),
      public_scores: per_mlp.map((scores) => ({ mlp_index: scores.mlp_index, scores })),
    },
  }
  return { data: { submission: { status: 'GRADED', evaluation } } }
}

function open() {
  const services = createServices({ home: join(scratchFolder(), 'home') })
  onTestFinished(services.close)
  const take = (value: object | string, more = {}) =>
    importReport(
      services,
      { fileName: 'mine.json', text: typeof value === 'string' ? value : pythonJsonText(value), ...more },
      unwatched,
    )
  const findings = async (value: object) =>
    (await take(value)).score.notices
      .map(({ message }) => message)
      .filter((message) => /contradicts|invalid/.test(message))
  return { take, findings, store: services.store }
}

test.for(Object.values(rounds))(
  'a report of $name is stored in that round, with its own figures',
  async (round) => {
    const { take, findings, store } = open()
    const local = report({ round })
    for (const value of [local, graded(local), graded(local).data.submission.evaluation]) {
      const run = getRun(store, (await take(value)).id)
      expect(run).toMatchObject({
        name: 'mine',
        source: 'report',
        round,
        officialMse: local.results.final_layer_mse,
      })
      expect(run.officialScore / local.results.adjusted_final_layer_score).toBeCloseTo(1, 12)
      expect(
        run.score.mlps.map(({ name, layerMse, effectiveCompute }) => [name, layerMse, effectiveCompute]),
      ).toEqual(local.results.per_mlp.map((mlp) => [mlp.mlp_name, mlp.per_layer_mse, mlp.effective_compute]))
      expect(await findings(value)).toEqual([])
    }
  },
)

test("Phase 1's shape under the harness's default rules is not ranked with Phase 1", async () => {
  const run = await open().take(report({ round: { ...rounds.phase2, width: 256, depth: 32 } }))
  expect(run.round).toMatchObject({ name: 'custom', width: 256, lambdaFlopsPerSecond: 0 })
  expect(run.score.notices[0].message).toContain('shape of phase1')
})

test('its MLPs are known by the seed, to its last digit, or as the official mini split', async () => {
  const { take } = open()
  const keys = async (config: object) => (await take(report({ config }))).score.mlps.map(({ key }) => key)
  expect(await keys({ seed: '9007199254740993' })).toEqual(
    suiteMlps(rounds.phase2, '9007199254740993', 2).map(mlpKey),
  )
  const mini = miniSeeds.slice(0, 2).map((seed) => mlpKey(rootMlp(rounds.phase2, seed)))
  const dataset = { path: officialDataset('phase2'), sha256: 'ab' }
  expect(await keys({ dataset: { ...dataset, n_mlps: 100 } })).toEqual(mini)
  expect(await keys({ dataset: { ...dataset, n_mlps: 1000 } })).not.toContain(mini[0])
})

test("a seeded report's noise floor follows from what its sampling was billed", async () => {
  const { score } = await open().take(
    report({ round: rounds.phase1, config: { seed: '42' }, samples: 200_000 }),
  )
  for (const { layerFloor, layerVariance } of score.mlps)
    expect(layerVariance![31] / layerFloor[31]).toBeCloseTo(200_000)
})

const clean = pythonJsonText(report())
test.for<[string, string]>([
  ['with Windows line ends', clean.replaceAll('\n', '\r\n')],
  ['in a log of JSON lines', `{"ok": true, "data": 1}\n{"loss": \n${clean}{"results": 2}`],
  ['on one line', clean.replace(/\n\s*/g, '')],
  ['with warnings and prints around it', `Warning: "odd {\n{'mu': 1}\n{"layer": 3}\n${clean}\ndone }`],
  [
    "with Python's NaN and Infinity",
    clean.replace('"run_config"', '"a": NaN, "b": -Infinity, "c": "NaN }", "run_config"'),
  ],
])('a report saved %s gives the same run', async ([, text]) => {
  const { take } = open()
  expect((await take(text)).score).toEqual((await take(clean)).score)
})

test.for<[string, object | string, string]>([
  [
    'a failed run',
    { ok: false, error: { stage: 'setup', code: 'SETUP_TIMEOUT', message: 'worker setup timed out.' } },
    'worker setup timed out. (SETUP_TIMEOUT, in setup)',
  ],
  [
    'a failed smoke test',
    {
      data: {
        submission: {
          status: 'FAILED',
          evaluation: { state: 'failed', results: null, smoke_test_result: { error_code: 'PREDICT_ERROR' } },
        },
      },
    },
    'smoke test gave PREDICT_ERROR',
  ],
  [
    'a submission that waits',
    { data: { submission: { status: 'SUBMITTED', evaluation: null } } },
    'no scores yet',
  ],
  ['half a file', clean.slice(0, 500), 'cut short'],
  ['two reports', clean + clean, 'holds 2 reports'],
  ['the terminal report', 'Final score: 1e-6', '--json'],
  ['a missing figure', report({ first: { flops_used: undefined } }), 'per_mlp.0.flops_used'],
  ['too few layers', report({ first: { per_layer_mse: [1e-6] } }), '1 layers, and the depth is 16'],
])('%s is refused with its cause, and nothing is stored', async ([, value, cause]) => {
  const { take, store } = open()
  await expect(take(value)).rejects.toThrow(cause)
  expect(listRuns(store)).toEqual([])
})

test('a failed MLP keeps its cause', async () => {
  const first = {
    error: { message: 'bad shape' },
    error_code: 'ValueError',
    adjusted_final_layer_score: 1e-6,
  }
  const { score } = await open().take(report({ first, totals: { n_failed_mlps: 1 } }))
  expect(score.mlps[0]).toMatchObject({
    multiplier: 1,
    failure: { reason: 'error', message: 'it raised ValueError: bad shape' },
  })
})

test.for<[string, Parameters<typeof report>[0], string]>([
  [
    'a time-out within the limit',
    { config: { wall_time_limit_s: 0.35 }, first: { time_exhausted: true, wall_time_s: 0.305 } },
    'name-0 is marked time_exhausted, which contradicts its wall time 0.305 s against a limit of 0.35 s.',
  ],
  [
    'work done outside the meter',
    { flops: 100, residual: 5, config: { residual_wall_time_limit_s: null } },
    'name-0 is invalid under Phase 2 rules, which this run relaxed: unmetered time 5 s against a limit of 0.4 s. The same holds for 1 other MLP.',
  ],
  [
    'a pass over the limit',
    { first: { wall_time_s: 121 } },
    'scored as a pass, which contradicts its wall time 121 s',
  ],
  [
    'a flattering score',
    { first: { adjusted_final_layer_score: 1e-7 } },
    'score of 1.00e-7, which contradicts the 2.00e-7',
  ],
  [
    'a flattering total',
    { totals: { final_layer_mse: 1e-6 } },
    'final_layer_mse of 1e-6 contradicts its own MLPs, which give 2e-6',
  ],
  ['a dropped MLP', { config: { n_mlps: 3 } }, 'n_mlps of 3'],
])('%s is flagged', async ([, options, finding]) => {
  expect((await open().findings(report(options))).join('\n')).toContain(finding)
})

test('an altered report is refused, or stored with figures that are numbers', async () => {
  const { take, store } = open()
  const local = report({ round: { ...rounds.phase1, depth: 2 }, config: { lambda_flops_per_second: 1e11 } })
  const onDataset = { ...local, run_config: { ...local.run_config, dataset: { path: 'gone', sha256: 'ab' } } }
  await fc.assert(
    fc.asyncProperty(fc.oneof(...[local, onDataset, graded(local)].map(altered)), async (value) => {
      const run = await unlessRefused(() => take(value))
      if (!run) return
      const { officialScore, officialMse, utilization } = getRun(store, run.id)
      for (const figure of [officialScore, officialMse, utilization]) expect(figure).toBeGreaterThanOrEqual(0)
    }),
    seeded(300),
  )
})

test('a report merged from chunks imports once its round is named, and pairs by name', async () => {
  const { take } = open()
  const chunk = (...names) =>
    report({ round: rounds.phase1 }).results.per_mlp.map((mlp, at) => ({ ...mlp, mlp_name: names[at] }))
  const [first, second] = [chunk('ada-king', 'bo-lee'), chunk('cy-young', 'di-ross')]
  const merged = { results: { per_mlp: [...first, ...second] } }
  const round = { round: 'phase1' }
  await expect(take(merged)).rejects.toThrow('has no run_config')
  await expect(take(merged, { round: { round: 'phase2' } })).rejects.toThrow('32 layers, and the depth is 16')
  await expect(take({ per_mlp: [...first, ...first] }, { round })).rejects.toThrow('its chunks overlap')

  const [run, reordered] = [
    await take(merged, { round }),
    await take({ per_mlp: [...second, ...first] }, { round }),
  ]
  expect(run).toMatchObject({ roundLabel: 'phase1', mlpCount: 4, officialMse: 2e-6 })
  const keys = ({ score }) => score.mlps.map(({ key }) => key).sort()
  expect(keys(reordered)).toEqual(keys(run))
})
