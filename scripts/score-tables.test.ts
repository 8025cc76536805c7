import { cpSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { formatScientific } from '#shared/format'
import { scratchFolder } from '#test/scratch'
import { projectRoot } from '#test/tools'
import { openWhetstone } from '../src-main/library/index'
import { measure, placesOf, tables, type RoundName } from './score-tables'

test("the docs have a place for each round's scores", () => {
  for (const round of Object.keys(tables) as RoundName[])
    expect(() => placesOf(projectRoot, round)).not.toThrow()
})

test('measured scores take the place of the old table and headline, and of nothing else', async () => {
  const root = scratchFolder()
  const pages = ['docs/phase-1.md', 'README.md']
  for (const page of pages) cpSync(join(projectRoot, page), join(root, page))
  const read = () => pages.map((page) => readFileSync(join(root, page), 'utf8'))
  const before = read()
  const whetstone = openWhetstone({ home: join(root, 'home'), cores: 1 })
  onTestFinished(() => whetstone.close())
  const suite = { round: { width: 32, depth: 3 }, mlps: { kind: 'seed', seed: '1', count: 3 } } as const
  const runs = await measure(whetstone, 'warmup', { suite, truth: { samples: 1e6 }, backend: 'cpu' })
  await placesOf(root, 'warmup')(runs)

  const best = formatScientific(runs.at(-1)!.score.correctedScore)
  const [page, readme] = read()
  expect(page).toMatch(new RegExp(`\\| \`warmup-best\` .*\\| ${best} \\(.*\\| [1-9][\\d.]*× \`covariance\``))
  expect(readme).toMatch(new RegExp(`\\| Warm-up, 32×3 .*\`warmup-best\` +\\| ${best} `))
  const rest = (text: string) =>
    text.replace(/-- warmup -->.*?<!-- end|\| Warm-up,[^\n]*/s, '').replace(/[ -]+/g, '')
  expect(read().map(rest)).toEqual(before.map(rest))
})
