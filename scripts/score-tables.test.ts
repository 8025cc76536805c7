import { cpSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { formatScientific } from '#shared/format'
import { scratchFolder } from '#test/scratch'
import { projectRoot } from '#test/tools'
import { openWhetstone } from '../src-main/library/index'
import { measure, placesOf, presetsOf, tables, type RoundName } from './score-tables'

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
  const usual = { conditions: { suite, truth: { samples: 1e6 }, backend: 'cpu' } } as const
  const further = {
    conditions: { ...usual.conditions, suite: { ...suite, mlps: { ...suite.mlps, seed: '2' } } },
  }
  const measured = await measure(whetstone, presetsOf('warmup'), { usual, further })
  await placesOf(root, 'warmup')(measured)

  const [best, other] = [measured.runs.at(-1)!, measured.further!].map(({ score }) =>
    formatScientific(score.correctedScore),
  )
  const [page, readme] = read()
  expect(page).toMatch(new RegExp(`\\| \`warmup-best\` .*\\| ${best} \\(.*\\| [1-9][\\d.]*× \`covariance\``))
  expect(readme).toMatch(new RegExp(`\\| Warm-up, 32×3 .*\`warmup-best\` +\\| ${best} .*\\| ${other} `))
  expect(page).toContain(
    `On 3 further MLPs, which serve this report alone, \`warmup-best\` scores **${other} (`,
  )
  const rest = (text: string) =>
    text.replace(/-- warmup -->.*?<!-- end|\| Warm-up,[^\n]*/s, '').replace(/[ -]+/g, '')
  expect(read().map(rest)).toEqual(before.map(rest))

  await placesOf(root, 'warmup')(await measure(whetstone, ['covariance'], { usual, further }))
  expect(read()).toEqual([page, readme])
})
