// Do verdicts keep their stated error rates? On real draws, with fixed seeds.
import { formatPercent } from '#shared/format'
import { rivals, sampleScores, verdictRate } from '#test/calibration'
import { decisionRate, type Match } from '#test/decisions'
import { openBackend } from '../src-main/backends/index'
import { report } from './measure'

const trials = 4000
/** The rule's constants were chosen on the MLPs of seeds 7, 8 and 9. */
const seed = process.env.CALIBRATION_SEED ?? '1002'
const backend = await openBackend('cpu', { threads: 1 })

const shallow = await sampleScores(backend, 100, 24, 8, seed)
const deep = await sampleScores(backend, 100, 24, 32, seed)
await backend.dispose()

report(
  `Comparisons that name a winner in ${trials} trials, by shape and MLPs: plain sampling, one draw for each MLP`,
  (Object.keys(rivals) as (keyof typeof rivals)[]).map((rival) => ({
    against: rival,
    ...Object.fromEntries(
      Object.entries({ '64×8': shallow, '64×32': deep }).flatMap(([shape, pool]) =>
        [3, 16, 48].map((mlps) => [
          `${shape}, ${mlps}`,
          formatPercent(verdictRate(pool, rival, mlps, trials)),
        ]),
      ),
    ),
  })),
)

const even = { floor: 1e-6, ratio: 1, startMlps: 3 }
const matches: Match[] = [
  { ...even, kinds: ['random', 'random'] },
  { ...even, kinds: ['random', 'blended'] },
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
