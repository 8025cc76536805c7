// explain against run, and dump against predict, as whole commands with nothing cached but the truth.
import { peakMegabytes, whetstone } from './commands'
import { report, timeOnce, timeSideBySide } from './measure'

const shares = []
for (const [preset, round] of [
  ['warmup-best', 'warmup'],
  ['covariance', 'phase1'],
  ['phase1-best', 'phase1'],
  ['mean-propagation', 'phase2'],
  ['covariance', 'phase2'],
  ['phase2-best', 'phase2'],
]) {
  const line = `${preset} --round ${round} --n-mlps 8`
  const { run, explain } = await timeSideBySide({
    run: () => whetstone(`run ${line}`),
    explain: () => whetstone(`explain ${line}`),
  })
  shares.push({ preset, round, 'run (s)': run, 'explain (s)': explain, ratio: explain / run })
}
report('explain, on 8 MLPs', shares)

const swaps = []
for (const preset of ['warmup-best', 'phase1-best', 'phase2-best']) {
  let megabytes = 0
  const seconds = await timeOnce(async () => (megabytes = await peakMegabytes(`explain ${preset} --swap`)))
  swaps.push({ preset, seconds, MB: megabytes })
}
report('explain --swap, with its defaults', swaps)

const vectors =
  'alpha gauge gate preMean preVariance mean variance z3 z4 skew kurtosis movedStar sliceStar weightNorms star'
const pairs = ['correlation', 'correlation^2', 'slice', 'slice^2', 'slice*correlation', 'core']
const sums = pairs.flatMap((pair) => [
  ...[`rs(${pair})`, `cs(${pair})`],
  ...['alpha', 'gate', 'phi(alpha)'].map((weight) => `(${pair})@${weight}`),
])
const features = [...vectors.split(' '), ...sums.map((formula, at) => `sum${at}=${formula}`)]
const suite = 'phase2-best --width 256 --depth 16 --seed 1 --n-mlps 1000'
let [predictMegabytes, dumpMegabytes] = [0, 0]
const predict = await timeOnce(async () => (predictMegabytes = await peakMegabytes(`predict ${suite}`)))
const line = `dump ${suite} --values ${features} --output features.npz`
const dump = await timeOnce(async () => (dumpMegabytes = await peakMegabytes(line)))
report(`${features.length} features of 1,000 MLPs at 256×16, timed once`, [
  { command: 'predict', seconds: predict, ratio: 1, MB: predictMegabytes },
  { command: 'dump', seconds: dump, ratio: dump / predict, MB: dumpMegabytes },
])
