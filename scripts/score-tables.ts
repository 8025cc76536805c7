// The docs' score tables: what is measured for each round, and how it is written into the pages.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { format, resolveConfig } from 'prettier'
import type { Input } from '#shared/api'
import type { Progress } from '#shared/api/job'
import type { Run } from '#shared/api/runs'
import { pair } from '#shared/contest/pairing'
import { defaultMlps } from '#shared/contest/suite'
import { formatFactor, formatInteger, formatInterval, formatPercent, formatScientific } from '#shared/format'
import { presets } from '#shared/pipeline/presets/index'
import type { Whetstone } from '../src-main/library/index'

type Conditions = Omit<Input<'startRun'>, 'pipeline'>

export interface Table {
  title: string
  conditions: Conditions
  /** The same conditions, for `whetstone run`. */
  options: string
}

function table(
  round: 'warmup' | 'phase1' | 'phase2',
  title: string,
  count: number,
  repeats = 1,
  noiseFloor?: number,
): Table {
  const more = [repeats > 1 && `--repeats ${repeats}`, noiseFloor && `--noise-floor ${noiseFloor}`]
  return {
    title,
    conditions: {
      suite: { round: { round }, mlps: defaultMlps({ round }, count) },
      repeats,
      truth: { noiseFloor },
    },
    options: [`--round ${round} --n-mlps ${count}`, ...more].filter(Boolean).join(' '),
  }
}

/** Each round's default MLPs, on which no preset was tuned. Cheapest first. */
export const tables = {
  warmup: table('warmup', 'Warm-up', 48, 1, 3e-8),
  phase1: table('phase1', 'Phase 1', 48, 6),
  phase2: table('phase2', 'Phase 2', 8),
}
export type RoundName = keyof typeof tables

/** The presets made for a round, and those that they try to improve on. */
export async function measure(
  whetstone: Whetstone,
  round: RoundName,
  conditions: Conditions,
  onProgress?: (preset: string, progress: Progress) => void,
): Promise<Run[]> {
  const own = presets.filter((preset) => preset.round === round)
  const runs: Run[] = []
  for (const { pipeline } of presets) {
    if (!own.some((preset) => preset.pipeline === pipeline || preset.parent === pipeline.name)) continue
    const { runId } = await whetstone.run(
      { ...conditions, pipeline },
      { onProgress: (progress) => onProgress?.(pipeline.name, progress) },
    )
    runs.push(await whetstone.getRun({ id: runId! }))
  }
  return runs
}

const row = (cells: string[]): string => `| ${cells.join(' | ')} |`

const scoreOf = ({ score }: Run): string =>
  `${formatScientific(score.correctedScore)} (${formatInterval(score.interval)})`

/** Plain sampling's expected score is the same at any C/B from 10% up: its MSE at this cost, times this cost. */
function timesPlain({ score }: Run): string {
  const plain = score.layers.sampling!.at(-1)! * score.utilization
  const [low, high] = score.interval!
  const interval = formatInterval([plain / high, plain / low], formatFactor)
  return `${formatFactor(plain / score.correctedScore)}× (${interval})`
}

function gainOf(run: Run, runs: Run[]): string {
  const parent = runs.find(
    ({ name }) => name === presets.find(({ pipeline }) => pipeline.name === run.name)!.parent,
  )
  const pairing = parent && pair(run, parent)
  if (!pairing?.interval) return ''
  return `${formatFactor(pairing.ratio)}× \`${parent!.name}\` (${formatInterval(pairing.interval, formatFactor)})`
}

export function tableOf(runs: Run[], options: string): string {
  const heading = [
    'Preset',
    'MSE',
    'C/B',
    'Calls',
    'Score (95% interval)',
    'Over plain sampling',
    'Over the step before',
  ]
  const rows = runs.map((run) => [
    `\`${run.name}\``,
    formatScientific(run.score.correctedMse),
    formatPercent(run.score.utilization),
    formatInteger(run.score.mlps[0].calls),
    scoreOf(run),
    timesPlain(run),
    gainOf(run, runs),
  ])
  const floor = formatScientific(runs[0].score.noiseFloor, 2)
  const method = `\`whetstone run PRESET ${options}\` gives a row. The truth's noise, ${floor}, is taken out of the MSE. The last two columns say how many times lower the score is.`
  return `${[heading, heading.map(() => '---'), ...rows].map(row).join('\n')}\n\n${method}`
}

function headlineOf(runs: Run[], title: string): string {
  const best = runs.reduce((a, b) => (b.score.correctedScore < a.score.correctedScore ? b : a))
  const { width, depth } = best.round
  return row([
    `${title}, ${width}×${depth}`,
    `\`${best.name}\``,
    scoreOf(best),
    `${best.score.mlps.length} MLPs`,
    timesPlain(best),
  ])
}

/**
 * Finds the round's place in a page of docs/, and its row in the README, before anything is measured.
 * Gives the function that writes both.
 */
export function placesOf(root: string, round: RoundName): (runs: Run[]) => Promise<void> {
  const { title, options } = tables[round]
  const [start, end] = [`<!-- npm run scores -- ${round} -->`, '<!-- end of scores -->']
  const [between, headline] = [new RegExp(`${start}.*?${end}`, 's'), new RegExp(`^\\| ${title},.*$`, 'm')]
  const holds = (path: string, place: RegExp): boolean => place.test(readFileSync(path, 'utf8'))
  const pages = readdirSync(join(root, 'docs')).map((name) => join(root, 'docs', name))
  const [page, readme] = [
    pages.find((path) => path.endsWith('.md') && holds(path, between)),
    join(root, 'README.md'),
  ]
  if (!page) throw new Error(`No page in docs/ has ${start} and ${end}, for the table to go between.`)
  if (!holds(readme, headline)) throw new Error(`README.md has no row that starts with "| ${title},".`)

  async function replace(filepath: string, place: RegExp, text: string): Promise<void> {
    const changed = readFileSync(filepath, 'utf8').replace(place, () => text)
    writeFileSync(filepath, await format(changed, { ...(await resolveConfig(filepath)), filepath }))
  }

  return async (runs) => {
    await replace(page, between, `${start}\n\n${tableOf(runs, options)}\n\n${end}`)
    await replace(readme, headline, headlineOf(runs, title))
  }
}
