// A user's own estimator.py after an edit, beside `whest run`: whole commands, on one dataset's MLPs and truth.
import { execFileSync } from 'node:child_process'
import { appendFileSync, copyFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { rounds } from '#shared/contest/rounds'
import { suiteMlps } from '#shared/contest/seeds'
import { sum } from '#shared/contest/statistics'
import { formatScientific } from '#shared/format'
import { estimator } from '#test/estimators'
import { projectRoot, python, whest } from '#test/tools'
import { openEngine } from '../src-main/api/engine'
import { untimedRules } from '../src-main/interop/harness/whest'
import { readSource } from '../src-main/own-blocks/python/source'
import { fairEnvironment, report, timeSideBySide } from './measure'

const cwd = process.env.WHETSTONE_HOME!
const round = rounds.phase1
const count = 10
const env = { ...fairEnvironment, HF_HOME: join(cwd, 'cache'), HF_HUB_OFFLINE: '1', WHETSTONE_PYTHON: python }
process.env = env
const file = join(cwd, 'estimator.py')
copyFileSync(join(projectRoot, 'bench/covariance_estimator.py'), file)

const command = (program: string, ...args: (string | number)[]): string =>
  String(execFileSync(program, args.map(String), { cwd, env, stdio: 'pipe', maxBuffer: 2 ** 28 }))
const edit = (): void => appendFileSync(file, '# edited\n')
const shape = ['--width', round.width, '--depth', round.depth]
command(whest, 'dataset', 'bake', '--n-mlps', count, '--n-samples', 1000, ...shape, '--output', 'mlps')

const engine = openEngine({ home: cwd })
const suite = { round: { round: 'phase1' }, mlps: { kind: 'dataset', source: join(cwd, 'mlps') } } as const
const printed = { ours: '', theirs: '' }
const seconds = await timeSideBySide({
  // Their default runner is their faster one.
  theirs: () =>
    (printed.theirs = command(
      whest,
      'run',
      '--estimator',
      file,
      '--dataset',
      'mlps',
      '--json',
      ...untimedRules(round),
    )),
  ours: () => {
    edit()
    const bin = join(projectRoot, 'bin/whetstone.js')
    printed.ours = command(process.execPath, bin, 'run', file, '--dataset', 'mlps', '--json')
  },
  async open() {
    edit()
    const pipeline = await engine.call('openPython', { path: file })
    await engine.finish(engine.call('startRun', { pipeline, suite }))
  },
})
type Row = { flops_used: number; final_layer_mse: number; wall_time_s: number }
const [ours, theirs] = [printed.ours, printed.theirs].map((text): Row[] => JSON.parse(text).results.per_mlp)
if (ours.some((mlp, at) => mlp.flops_used !== theirs[at].flops_used)) throw new Error('The FLOPs differ')
const gap = Math.max(...ours.map((mlp, at) => Math.abs(mlp.final_layer_mse / theirs[at].final_layer_mse - 1)))
report(
  `Covariance propagation on ${count} Phase 1 MLPs: equal FLOPs, and MSEs within ${formatScientific(gap, 1)}`,
  [
    { how: 'whest run', seconds: seconds.theirs, 'times faster': 1 },
    { how: 'whetstone run', seconds: seconds.ours, 'times faster': seconds.theirs / seconds.ours },
    {
      how: 'in an open window or script',
      seconds: seconds.open,
      'times faster': seconds.theirs / seconds.open,
    },
    {
      how: "whest's time inside predict()",
      seconds: sum(theirs.map((mlp) => mlp.wall_time_s)),
      'times faster': '',
    },
  ],
)

// Many small calls are the worst case for the bill by line.
const chatty = join(cwd, 'chatty.py')
writeFileSync(chatty, estimator('x = mlp.weights[0][0]\nfor _ in range(2500): x = x * 0.5 + x'))
const rows = []
for (const [name, path] of Object.entries({
  'covariance propagation': file,
  '5,000 calls on vectors': chatty,
})) {
  const { files, ...source } = readSource(path)
  const [mlp] = suiteMlps(round, '1', 1)
  const task = { home: cwd, source, files: [...files], round, mlp, seed: mlp.seed }
  const { on, off } = await timeSideBySide(
    {
      on: () => engine.host.pool.run('python', task),
      off: () => engine.host.pool.run('python', { ...task, byLine: false }),
    },
    15,
  )
  rows.push({ estimator: name, 'without (s)': off, 'with (s)': on, 'adds (%)': 100 * (on / off - 1) })
}
report('What the bill by line adds to one MLP', rows)
engine.close()
