// `whetstone run PRESET` beside `whest run` of its export: whole commands, on one dataset's MLPs and truth.
// PRESETS may list presets. By default each round takes all that fit it.
import { execFileSync, spawnSync } from 'node:child_process'
import { mkdtempSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { rounds } from '#shared/contest/rounds'
import { mean } from '#shared/contest/statistics'
import { formatBytes, formatPercent } from '#shared/format'
import { presets } from '#shared/pipeline/presets/index'
import { projectRoot, whest } from '#test/tools'
import { untimedRules } from '../src-main/interop/harness/whest'
import { unwatched } from '../src-main/runtime/jobs'
import { createServices } from '../src-main/runtime/services'
import { fairEnvironment, report, timeOnce } from './measure'

const cwd = process.env.WHETSTONE_HOME!
const bin = join(projectRoot, 'bin/whetstone.js')
const env = { ...fairEnvironment, HF_HOME: join(cwd, 'cache'), HF_HUB_OFFLINE: '1' }

/** Each gets a new home, so that no value is cached. */
function ours(...args: string[]): string {
  const home = mkdtempSync(join(cwd, 'home-'))
  return String(
    execFileSync(process.execPath, [bin, ...args, '--json'], {
      cwd,
      env: { ...env, WHETSTONE_HOME: home },
      stdio: 'pipe',
    }),
  )
}
const theirs = (...args: string[]): string =>
  String(execFileSync(whest, args, { cwd, env, stdio: 'pipe', maxBuffer: 2 ** 28 }))
const firstMlp = (printed: string): { final_layer_mse: number; flops_used: number } =>
  JSON.parse(printed).results.per_mlp[0]

const names = process.env.PRESETS?.split(',') ?? presets.map(({ pipeline }) => pipeline.name)
const phases = [
  { round: rounds.phase1, mlps: 3 },
  { round: rounds.phase2, mlps: 1 },
]

ours('presets')
for (const { round, mlps } of phases) {
  const { name: dataset, width, depth } = round
  theirs(
    'dataset',
    'bake',
    ...['--n-mlps', mlps, '--n-samples', 1000, '--width', width, '--depth', depth].map(String),
    '--output',
    dataset,
  )
  // Their default runner is their faster one. Times are not scored, so that neither side's predictions are zeroed.
  const rules = untimedRules(round)
  const run = (name: string, ...more: string[]): string =>
    theirs(
      'run',
      '--estimator',
      join(`${dataset}-${name}`, 'estimator.py'),
      '--dataset',
      dataset,
      '--json',
      ...rules,
      ...more,
    )
  const fits = (name: string): boolean =>
    spawnSync(
      process.execPath,
      [bin, 'export', name, '--round', round.name, '--output', `${dataset}-${name}`],
      { cwd },
    ).status === 0
  const fitting = names.filter(fits)
  // Their first run converts the dataset into their cache, which is not timed.
  run(fitting[0], '--n-mlps', '1')

  const rows = []
  for (const name of fitting) {
    const printed = { here: '', there: '' }
    const here = await timeOnce(
      () => (printed.here = ours('run', name, '--dataset', dataset, '--backend', 'cpu')),
    )
    const there = await timeOnce(() => (printed.there = run(name)))
    const [mine, official] = [firstMlp(printed.here), firstMlp(printed.there)]
    if (mine.flops_used !== official.flops_used)
      throw new Error(`${name} is billed ${mine.flops_used} here and ${official.flops_used} there`)
    rows.push({
      preset: name,
      'whest run (s)': there,
      'whetstone run (s)': here,
      'times faster': there / here,
      'gap in MSE': formatPercent(Math.abs(mine.final_layer_mse / official.final_layer_mse - 1)),
    })
  }
  const ratio = Math.exp(mean(rows.map((row) => Math.log(row['times faster']))))
  report(`${round.name}, ${mlps} MLPs: ${ratio.toPrecision(3)} times faster by geometric mean`, rows)
}

const { loadDataset } = await import('../src-main/interop/datasets/load')
const services = createServices({ home: join(cwd, 'unchecked') })
const rows = []
for (const { round, mlps } of phases) {
  const source = join(cwd, round.name)
  const before = process.memoryUsage.rss()
  const seconds = await timeOnce(() => loadDataset({ source }, { ...services, ...unwatched }))
  rows.push({
    dataset: `${round.name}, ${mlps} MLPs`,
    file: formatBytes(statSync(join(source, 'data/public-00000-of-00001.parquet')).size),
    seconds,
    'rise in resident memory': formatBytes(Math.max(0, process.memoryUsage.rss() - before)),
  })
}
services.close()
report('Opening a dataset for the first time, which checks every weight', rows)
