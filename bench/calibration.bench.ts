// Do verdicts keep their stated error rates? On real draws, with fixed seeds.
import { formatPercent } from '#shared/format'
import { sampleScores, verdictRate } from '#test/calibration'
import { decisionRate, type Match } from '#test/decisions'
import { openBackend } from '../src-main/backends/index'
import { report } from './measure'

const trials = 2000
const backend = await openBackend('cpu', { threads: 1 })

const shallow = await sampleScores(backend, 100, 24)
const deep = await sampleScores(backend, 100, 24, 32)
await backend.dispose()

report(
  `Comparisons that name a winner in ${trials} trials: plain sampling, one draw for each MLP`,
  (['itself', 'twice as bad', 'its expectation'] as const).map((rival) => ({
    against: rival,
    '64×8, 3 MLPs': formatPercent(verdictRate(shallow, rival, 3, trials)),
    '64×8, 16 MLPs': formatPercent(verdictRate(shallow, rival, 16, trials)),
    '64×32, 16 MLPs': formatPercent(verdictRate(deep, rival, 16, trials)),
  })),
)

const even = { floor: 1e-6, ratio: 1, startMlps: 3 }
const matches: Match[] = [
  { ...even, kinds: ['random', 'random'] },
  { ...even, kinds: ['random', 'steady'] },
  { ...even, kinds: ['random', 'steady'], startMlps: 16 },
  { ...even, kinds: ['erratic', 'steady'], startMlps: 16 },
  { ...even, kinds: ['erratic', 'steady'], startMlps: 16, floor: 1 },
  { ...even, kinds: ['random', 'random'], ratio: 1.5 },
]
const rows = []
for (const match of matches) {
  const [first, second] = [
    await decisionRate(shallow, match, trials),
    await decisionRate(deep, match, trials),
  ]
  rows.push({
    ...{ ...match, kinds: match.kinds.join(' and ') },
    '64×8': formatPercent(first.rate),
    '64×32': formatPercent(second.rate),
    'looks, 64×8': first.looks,
  })
}
report(`Runs until decided that name a winner in ${trials} trials`, rows)
