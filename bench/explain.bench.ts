// explain and ablate against run, as whole commands with nothing cached but the truth.
import { whetstone } from './commands'
import { report, timeOnce } from './measure'

const secondsOf = (line: string): Promise<number> => timeOnce(() => whetstone(line))
await whetstone('run covariance --round warmup')

const shares = []
for (const [preset, round, mlps] of [
  ['warmup-best', 'warmup', 8],
  ['covariance', 'phase1', 8],
  ['phase1-best', 'phase1', 8],
  ['mean-propagation', 'phase2', 8],
  ['covariance', 'phase2', 8],
  ['phase2-best', 'phase2', 4],
] as const) {
  const line = `${preset} --round ${round} --n-mlps ${mlps}`
  const [run, explain] = [await secondsOf(`run ${line}`), await secondsOf(`explain ${line}`)]
  shares.push({ preset, round, mlps, 'run (s)': run, 'explain (s)': explain, ratio: explain / run })
}
report('explain, timed once', shares)

const ablations = []
for (const line of ['champion --round phase1 --n-mlps 8', 'warmup-best --n-mlps 8']) {
  const run = await secondsOf(`run ${line}`)
  let variants = 1
  const ablate = await timeOnce(async () => {
    variants += JSON.parse((await whetstone(`ablate ${line} --json`)).stdout).changes.length
  })
  ablations.push({ line, variants, 'run (s)': run, 'ablate (s)': ablate, 'in runs': ablate / run })
}
report('ablate, timed once', ablations)
