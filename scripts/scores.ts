// `npm run scores [-- ROUND…]` measures the presets, and writes their scores into the docs and the README.
// Its store is kept in .cache, so a second run bakes no truth again, and one that was stopped loses little.
import { join } from 'node:path'
import { projectRoot } from '#test/tools'
import { ProgressBar } from '../src-main/cli/progress'
import { openWhetstone } from '../src-main/library/index'
import { measure, placesOf, tableOf, tables, type RoundName } from './score-tables'

const known = Object.keys(tables)
const rounds = (process.argv.length > 2 ? process.argv.slice(2) : known) as RoundName[]
if (!rounds.every((round) => known.includes(round))) {
  console.error(`Name rounds among: ${known.join(', ')}.`)
  process.exit(1)
}

const writers = rounds.map((round) => placesOf(projectRoot, round))
const whetstone = openWhetstone({ home: join(projectRoot, '.cache', 'scores') })
const bar = new ProgressBar()
try {
  for (const [index, round] of rounds.entries()) {
    const { conditions, options } = tables[round]
    const runs = await measure(whetstone, round, conditions, (preset, progress) =>
      bar.show({ ...progress, label: `${round}, ${preset}: ${progress.label}` }),
    )
    await writers[index](runs)
    bar.clear()
    console.log(`${tableOf(runs, options)}\n`)
  }
} finally {
  whetstone.close()
}
