// dump against predict, as whole commands with nothing cached.
import { peakMegabytes } from './commands'
import { report, timeOnce } from './measure'

const vectors =
  'alpha gauge gate preMean preVariance mean variance z3 z4 skew kurtosis movedStar sliceStar weightNorms star'
const pairs = ['correlation', 'correlation^2', 'slice', 'slice^2', 'slice*correlation', 'core']
const sums = pairs.flatMap((pair) => [
  ...[`rs(${pair})`, `cs(${pair})`],
  ...['alpha', 'gate', 'phi(alpha)'].map((weight) => `(${pair})@${weight}`),
])
const features = [...vectors.split(' '), ...sums.map((formula, at) => `sum${at}=${formula}`)]

const rows = []
for (const [command, mlps] of [
  ['predict', 100],
  ['dump', 100],
  ['predict', 1000],
  ['dump', 1000],
] as const) {
  const more = command === 'dump' ? ` --values ${features} --output features.npz` : ''
  const line = `${command} phase2-best --width 256 --depth 16 --seed 1 --n-mlps ${mlps}${more}`
  let megabytes = 0
  const seconds = await timeOnce(async () => (megabytes = await peakMegabytes(line)))
  rows.push({ command, mlps, seconds, MB: megabytes })
}
report(`${features.length} features of phase2-best at 256×16, timed once`, rows)
