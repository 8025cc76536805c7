// Makes the ground truth in resources/truth, or extends it. Each file is written as its MLP ends, and an
// interrupted bake resumes. To start afresh, empty that folder and use a new WHETSTONE_HOME.
//   npm run ship-truth                       all that ships
//   npm run ship-truth -- phase2 10 2e-9 1   round, MLPs, noise floor, cores
import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { miniSeeds } from '#shared/contest/mini'
import { resolveRound } from '#shared/contest/rounds'
import { mlpKey, rootMlp, suiteMlps } from '#shared/contest/seeds'
import { formatScientific } from '#shared/format'
import { createServices } from '../src-main/runtime/services'
import { ensureTruth } from '../src-main/truth/ensure'
import { shippedPath, shippedText } from '../src-main/truth/shipped'
import { loadTally } from '../src-main/truth/storage'

const shipped = [
  { round: 'phase1', count: 48, noiseFloor: 1e-8 },
  { round: 'phase2', count: 8, noiseFloor: 5e-9 },
  { round: 'phase2', count: 16, noiseFloor: 2e-8 },
  { round: 'warmup', count: 8, noiseFloor: 2e-8 },
]

const [name, mlpCount, floor, cores] = process.argv.slice(2)
const suites = name ? [{ round: name, count: Number(mlpCount), noiseFloor: Number(floor) }] : shipped
const services = createServices({ cores: cores ? Number(cores) : undefined })

for (const { round, count, noiseFloor } of suites) {
  const shape = resolveRound({ round })
  const mlps =
    round === 'phase2'
      ? miniSeeds.slice(0, count).map((seed) => rootMlp(shape, seed))
      : suiteMlps(shape, '42', count)
  await ensureTruth(
    mlps,
    { kind: 'fast', noiseFloor },
    {
      ...services,
      backend: 'cpu',
      onTruth(index, { noiseFloors }) {
        const key = mlpKey(mlps[index])
        const text = shippedText(loadTally(services.store, key)!)
        mkdirSync(dirname(shippedPath(key)), { recursive: true })
        writeFileSync(shippedPath(key), text)
        console.log(key, formatScientific(noiseFloors.at(-1)))
      },
    },
  )
}
services.close()
