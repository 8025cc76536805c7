// `npm run scores [-- ROUND [PRESET…]]` measures the presets, and writes their scores into the docs and the README.
// Its store is kept in .cache, so a second run bakes no truth again, and one that was stopped loses little.
import { join } from 'node:path'
import { projectRoot } from '#test/tools'
import { ProgressBar } from '../src-main/cli/progress'
import { openWhetstone } from '../src-main/library/index'
import { measure, placesOf, presetsOf, tableOf, tables, type RoundName } from './score-tables'

const [named, ...only] = process.argv.slice(2)
const known = Object.keys(tables) as RoundName[]
const rounds = known.filter((round) => named === undefined || round === named)
if (rounds.length === 0 || only.some((name) => !presetsOf(rounds[0]).includes(name))) {
  const choices = known.map((round) => `${round}: ${presetsOf(round).join(', ')}`)
  console.error(`Name a round, and then any of its presets.\n${choices.join('\n')}`)
  process.exit(1)
}

const writers = rounds.map((round) => placesOf(projectRoot, round))
const whetstone = openWhetstone({ home: join(projectRoot, '.cache', 'scores') })
const bar = new ProgressBar()
try {
  for (const [index, round] of rounds.entries()) {
    const names = only.length > 0 ? only : presetsOf(round)
    const measured = await measure(whetstone, names, tables[round], (preset, progress) =>
      bar.show({ ...progress, label: `${round}, ${preset}: ${progress.label}` }),
    )
    await writers[index](measured)
    bar.clear()
    console.log(`${tableOf(round, measured)}\n`)
  }
} finally {
  whetstone.close()
}
