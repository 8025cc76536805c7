// The docs' score tables: what is measured for each round, and how it is written into the pages.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { format, resolveConfig } from 'prettier'
import type { Input } from '#shared/api'
import type { Progress } from '#shared/api/job'
import type { Run } from '#shared/api/runs'
import { miniSeeds } from '#shared/contest/mini'
import { pair } from '#shared/contest/pairing'
import { defaultMlps } from '#shared/contest/suite'
import { formatFactor, formatInteger, formatInterval, formatPercent, formatScientific } from '#shared/format'
import { presetNamed, presets } from '#shared/pipeline/presets/index'
import type { Whetstone } from '../src-main/library/index'

type Conditions = Omit<Input<'startRun'>, 'pipeline'>

/** Some MLPs, and how they are scored. */
export interface Trial {
  conditions: Conditions
  /** The same conditions, for `whetstone run`. */
  options: string
}

export type RoundName = 'warmup' | 'phase1' | 'phase2'

interface TrialSpec {
  count: number
  repeats?: number
  noiseFloor?: number
  seed?: string
}

function trial(round: RoundName, { count, repeats = 1, noiseFloor, seed }: TrialSpec): Trial {
  const more = [
    seed && `--seed ${seed}`,
    repeats > 1 && `--repeats ${repeats}`,
    noiseFloor && `--noise-floor ${noiseFloor}`,
  ]
  const mlps = seed ? { kind: 'seed' as const, seed, count } : defaultMlps({ round }, count)
  return {
    conditions: { suite: { round: { round }, mlps }, repeats, truth: { noiseFloor } },
    options: [`--round ${round} --n-mlps ${count}`, ...more].filter(Boolean).join(' '),
  }
}

const furtherRows = miniSeeds.slice(8, 16)

/**
 * `usual` is the round's default MLPs, which no preset was tuned on but which have been looked at often. `further` is
 * MLPs that serve this report alone. Cheapest first.
 */
export const tables: Record<RoundName, { title: string; usual: Trial; further: Trial }> = {
  warmup: {
    title: 'Warm-up',
    usual: trial('warmup', { count: 48, noiseFloor: 3e-8 }),
    further: trial('warmup', { count: 48, noiseFloor: 5e-8, seed: '2701' }),
  },
  phase1: {
    title: 'Phase 1',
    usual: trial('phase1', { count: 48, repeats: 6 }),
    further: trial('phase1', { count: 48, repeats: 2, noiseFloor: 1e-7, seed: '2701' }),
  },
  phase2: {
    title: 'Phase 2',
    usual: trial('phase2', { count: 8 }),
    further: {
      conditions: {
        suite: { round: { round: 'phase2' }, mlps: { kind: 'list', seeds: furtherRows } },
        truth: { noiseFloor: 2e-8 },
      },
      options: `--mlp-seeds ${furtherRows.join()} --noise-floor 2e-8`,
    },
  },
}

/** The presets made for a round, and those that they try to improve on, in the ladder's order. */
export function presetsOf(round: RoundName): string[] {
  const own = presets.filter((preset) => preset.round === round)
  return presets
    .map(({ pipeline }) => pipeline.name)
    .filter((name) => own.some(({ pipeline, parent }) => pipeline.name === name || parent === name))
}

export interface Measured {
  runs: Run[]
  /** The round's best preset on the further MLPs, if it is among the runs. */
  further?: Run
}

export async function measure(
  whetstone: Whetstone,
  names: readonly string[],
  { usual, further }: Record<'usual' | 'further', Pick<Trial, 'conditions'>>,
  onProgress?: (preset: string, progress: Progress) => void,
): Promise<Measured> {
  async function run(name: string, conditions: Conditions): Promise<Run> {
    const { runId } = await whetstone.run(
      { ...conditions, pipeline: presetNamed(name) },
      { onProgress: (progress) => onProgress?.(name, progress) },
    )
    return whetstone.getRun({ id: runId! })
  }
  const runs: Run[] = []
  for (const name of names) runs.push(await run(name, usual.conditions))
  const best = names.find((name) => name.endsWith('-best'))
  return { runs, further: best === undefined ? undefined : await run(best, further.conditions) }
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

const rowOf = (run: Run, runs: Run[]): string =>
  row([
    `\`${run.name}\``,
    formatScientific(run.score.correctedMse),
    formatPercent(run.score.utilization),
    formatInteger(run.score.mlps[0].calls),
    scoreOf(run),
    timesPlain(run),
    gainOf(run, runs),
  ])

const floorOf = ({ score }: Run): string => formatScientific(score.noiseFloor, 2)

function furtherOf(run: Run, { options }: Trial): string {
  const errors = run.score.mlps.map(({ layerMse, layerFloor }) => layerMse.at(-1)! - layerFloor!.at(-1)!)
  return (
    `On ${errors.length} further MLPs, which serve this report alone, \`${run.name}\` scores **${scoreOf(run)}**. Its MSE is ` +
    `${formatScientific(run.score.correctedMse)}, and ${formatScientific(Math.max(...errors), 2)} on the worst of them. ` +
    `The truth's noise is ${floorOf(run)} there, so one MLP's figure is rough.\n\n` +
    `\`\`\`sh\nwhetstone run ${run.name} ${options}\n\`\`\``
  )
}

/** What was not measured this time is kept from `old`. */
export function tableOf(round: RoundName, { runs, further }: Measured, old = ''): string {
  const { usual } = tables[round]
  const heading = [
    'Preset',
    'MSE',
    'C/B',
    'Calls',
    'Score (95% interval)',
    'Over plain sampling',
    'Over the step before',
  ]
  const rows = presetsOf(round).flatMap((name) => {
    const run = runs.find((each) => each.name === name)
    return run ? rowOf(run, runs) : old.split('\n').filter((line) => line.startsWith(`| \`${name}\``))
  })
  return [
    [...[heading, heading.map(() => '---')].map(row), ...rows].join('\n'),
    `\`whetstone run PRESET ${usual.options}\` gives a row. The truth's noise, ${floorOf(runs[0])}, is taken out of the MSE. The last two columns say how many times lower the score is.`,
    further ? furtherOf(further, tables[round].further) : (/On \d+ further.*```/s.exec(old)?.[0] ?? ''),
  ].join('\n\n')
}

function headlineOf(best: Run, further: Run, title: string): string {
  const { width, depth } = best.round
  const on = (run: Run): string => `${scoreOf(run)}, on ${run.score.mlps.length}`
  return row([`${title}, ${width}×${depth}`, `\`${best.name}\``, on(best), on(further), timesPlain(best)])
}

/**
 * Finds the round's place in a page of docs/, and its row in the README, before anything is measured.
 * Gives the function that writes both.
 */
export function placesOf(root: string, round: RoundName): (measured: Measured) => Promise<void> {
  const { title } = tables[round]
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

  async function replace(filepath: string, place: RegExp, text: (old: string) => string): Promise<void> {
    const changed = readFileSync(filepath, 'utf8').replace(place, text)
    writeFileSync(filepath, await format(changed, { ...(await resolveConfig(filepath)), filepath }))
  }

  return async (measured) => {
    await replace(page, between, (old) => `${start}\n\n${tableOf(round, measured, old)}\n\n${end}`)
    const { runs, further } = measured
    const best = runs.find(({ name }) => name === further?.name)
    if (best) await replace(readme, headline, () => headlineOf(best, further!, title))
  }
}
