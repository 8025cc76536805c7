// What the result screens compute: a survey of one Phase 1 MLP, the run table, and the largest figure.
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { networkMethods } from '#shared/api/network'
import { defaultMlps } from '#shared/contest/suite'
import { presetNamed } from '#shared/pipeline/presets/index'
import { madeUpRun } from '#test/runs'
import { surveyNetwork } from '../src-main/experiments/network/survey'
import { unwatched } from '../src-main/runtime/jobs'
import { createServices } from '../src-main/runtime/services'
import { errorHeatmap } from '../src-renderer/charts/figures/neuron-errors'
import { range } from '../src-renderer/charts/scales'
import { figureSvg } from '../src-renderer/charts/svg'
import { arrange, firstView } from '../src-renderer/screens/runs/table'
import { report, timeOnce } from './measure'

const rows: { work: string; seconds: number }[] = []
const time = async (work: string, run: () => unknown): Promise<number> =>
  rows.push({ work, seconds: await timeOnce(run) })

for (const count of [1000, 10_000]) {
  const runs = range(count, 1).map((id) => madeUpRun(id, { name: `run ${(id * 7919) % count}` }))
  await time(`search and sort ${count} runs by name`, () =>
    arrange(runs, { ...firstView, sort: 'name' }, 'run'),
  )
}

const truth = range(16).map((layer) => range(1024).map((neuron) => Math.sin(layer + neuron ** 2)))
await time('draw a 1024×16 heatmap', () =>
  figureSvg(errorHeatmap({ truth, errors: truth }, { sorted: false, perLayer: false })),
)

const home = mkdtempSync(join(tmpdir(), 'whetstone-bench-'))
const services = createServices({ home })
const round = { round: 'phase1' } as const
const request = { suite: { round, mlps: defaultMlps(round) }, mlp: 0, pipeline: presetNamed('champion') }
await time('survey a Phase 1 MLP', () =>
  surveyNetwork(services, networkMethods.startSurvey.input.parse(request), unwatched),
)
services.close()
rmSync(home, { recursive: true })

report('Result screens', rows)
