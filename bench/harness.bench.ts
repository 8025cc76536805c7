// Each preset beside its export under the official harness: whole commands, and the time for each further MLP.
// PRESETS and SHAPES may list names. By default each round takes all the presets that fit it.
import { execFileSync } from 'node:child_process'
import { statSync } from 'node:fs'
import { availableParallelism } from 'node:os'
import { join } from 'node:path'
import { resolveRound, type Round, type RoundChoice } from '#shared/contest/rounds'
import { mean, sum } from '#shared/contest/statistics'
import { formatBytes, formatPercent } from '#shared/format'
import { compile } from '#shared/pipeline/compile'
import { presetNamed, presets } from '#shared/pipeline/presets/index'
import { python, whest } from '#test/tools'
import { workOf } from '../src-main/backends/plan/schedule'
import { untimedRules } from '../src-main/interop/harness/whest'
import { unwatched } from '../src-main/runtime/jobs'
import { createServices } from '../src-main/runtime/services'
import { peakMegabytes, scratch as cwd, whetstone } from './commands'
import { fairEnvironment, report, timeOnce } from './measure'

const env = { ...fairEnvironment, HF_HOME: join(cwd, 'cache'), HF_HUB_OFFLINE: '1' }
const cores = availableParallelism()

const all = presets.map(({ pipeline }) => pipeline.name)
const some = ['monte-carlo', 'covariance', 'champion', 'k3', 'phase2-best']
/** Nothing was tuned to the last two. */
const shapes = (
  [
    { name: 'phase1', choice: { round: 'phase1' }, mlps: 3, names: all },
    { name: 'phase2', choice: { round: 'phase2' }, mlps: 2, names: all },
    { name: '300x20', choice: { round: 'phase2', width: 300, depth: 20 }, mlps: 3, names: some },
    { name: '2048x4', choice: { round: 'phase2', width: 2048, depth: 4 }, mlps: 2, names: some },
  ] satisfies { name: string; choice: RoundChoice; mlps: number; names: string[] }[]
).filter(({ name }) => process.env.SHAPES?.split(',').includes(name) ?? true)

interface MlpReport {
  final_layer_mse: number
  flops_used: number
  wall_time_s: number
}
const mlpsIn = (printed: string): MlpReport[] => JSON.parse(printed).results.per_mlp
const theirs = (...args: string[]): string =>
  String(execFileSync(whest, args, { cwd, env, stdio: 'pipe', maxBuffer: 2 ** 28 }))

const numpyRate = Number(execFileSync(python, [join(import.meta.dirname, 'product_rate.py')], { env }))
console.log(`numpy's best rate on ${cores} cores: ${Math.round(numpyRate / 1e9)} GFLOP/s`)

/** The seconds that one MLP's products take at that rate, with none saved by symmetry or Strassen's method. */
function limitOf(name: string, round: Round): number {
  const { nodes } = compile(presetNamed(name), round)
  const flops = nodes.map(({ op, setup, dtype }, id) =>
    !setup && ['matmul', 'gram', 'sandwich'].includes(op)
      ? workOf(nodes, id) * (dtype === 'float64' ? 2 : 1)
      : 0,
  )
  return sum(flops) / numpyRate
}

/** From two commands on seeded MLPs, so that making the weights counts. The first gives every core one. */
async function furtherSeconds(predict: string, roughSeconds: number): Promise<number> {
  const more = cores * Math.min(32, Math.max(2, Math.ceil(6 / roughSeconds / cores)))
  const [few, many] = [cores, cores + more].map((count) => () => whetstone(`${predict} --n-mlps ${count}`))
  return ((await timeOnce(many)) - (await timeOnce(few))) / more
}

const geometricMean = (ratios: number[]): string => Math.exp(mean(ratios.map(Math.log))).toPrecision(3)

await whetstone('presets')
for (const { name: dataset, choice, mlps, names } of shapes) {
  const round = resolveRound(choice)
  const options = Object.entries(choice)
    .map(([key, value]) => `--${key} ${value}`)
    .join(' ')
  theirs(
    ...`dataset bake --n-mlps ${mlps} --n-samples 1000 --width ${round.width} --depth ${round.depth} --output ${dataset}`.split(
      ' ',
    ),
  )
  // Their default runner is their faster one. Times are not scored, so that neither side's predictions are zeroed.
  const run = (name: string, ...more: string[]): string =>
    theirs(
      'run',
      '--estimator',
      join(`${dataset}-${name}`, 'estimator.py'),
      '--dataset',
      dataset,
      '--json',
      ...untimedRules(round),
      ...more,
    )
  const fitting: string[] = []
  for (const name of process.env.PRESETS?.split(',') ?? names)
    await whetstone(`export ${name} ${options} --output ${dataset}-${name}`).then(
      () => fitting.push(name),
      ({ stderr }) => console.log(`${name} is left out of ${dataset}: ${stderr.trim().split('\n').at(-1)}`),
    )
  if (fitting.length === 0) continue
  // Their first run converts the dataset into their cache, which is not timed.
  run(fitting[0], '--n-mlps', '1')

  const rows: (Record<string, string | number> & Record<'whole ratio' | 'further ratio', number>)[] = []
  for (const name of fitting) {
    const printed = { here: '', there: '' }
    const here = await timeOnce(async () => {
      printed.here = (
        await whetstone(`run ${name} ${options} --dataset ${dataset} --truth official --backend cpu --json`)
      ).stdout
    })
    const there = await timeOnce(() => (printed.there = run(name)))
    const [[mine], official] = [mlpsIn(printed.here), mlpsIn(printed.there)]
    if (mine.flops_used !== official[0].flops_used)
      throw new Error(`${name} is billed ${mine.flops_used} here and ${official[0].flops_used} there`)
    const inPredict = Math.min(...official.map((mlp) => mlp.wall_time_s))
    const predict = `predict ${name} ${options} --seed 7 --backend cpu`
    const [limit, further] = [limitOf(name, round), await furtherSeconds(predict, inPredict / 2)]
    const one = await timeOnce(() => whetstone(`${predict} --n-mlps 1`))
    rows.push({
      preset: name,
      'whest run (s)': there,
      'whetstone run (s)': here,
      'whole ratio': there / here,
      'whest in predict (s)': inPredict,
      'each further MLP (s)': further,
      'further ratio': inPredict / further,
      'limit (s)': limit,
      'further / limit': further / limit,
      'one MLP (s)': one,
      'one / limit': one / limit,
      'one MLP (MB)': await peakMegabytes(`${predict} --n-mlps 1`),
      'gap in MSE': formatPercent(Math.abs(mine.final_layer_mse / official[0].final_layer_mse - 1)),
    })
  }
  const [whole, further] = (['whole ratio', 'further ratio'] as const).map((key) =>
    geometricMean(rows.map((row) => row[key])),
  )
  report(
    `${dataset}: by geometric mean, ${whole} times faster on ${mlps} MLPs, and ${further} times for each further one`,
    rows,
  )
}

const { loadDataset } = await import('../src-main/interop/datasets/load')
const services = createServices({ home: join(cwd, 'unchecked') })
const rows = []
for (const { name, mlps } of shapes) {
  const source = join(cwd, name)
  const before = process.memoryUsage.rss()
  const seconds = await timeOnce(() => loadDataset({ source }, { ...services, ...unwatched }))
  rows.push({
    dataset: `${name}, ${mlps} MLPs`,
    file: formatBytes(statSync(join(source, 'data/public-00000-of-00001.parquet')).size),
    seconds,
    'rise in resident memory': formatBytes(Math.max(0, process.memoryUsage.rss() - before)),
  })
}
services.close()
report('Opening a dataset for the first time, which checks every weight', rows)
