// The engine as a user meets it: the meter, live rescoring, sweeps, memory, and a large store.
import { withParameter } from '#shared/pipeline/overrides'
import { openLiveEngine } from '../src-main/api/live-engine'
import { getRun, saveRun } from '../src-main/store/runs'
import { openStore } from '../src-main/store/store'
import { newHome, peakMegabytes, whetstone } from './commands'
import { report, timeOnce, timeSideBySide } from './measure'

await whetstone('presets')

const phase1 = '--round phase1 --seed 42 --n-mlps 3'
const commands = await timeSideBySide({
  'cost champion': () => whetstone('cost champion --round phase1'),
  'run champion': () => whetstone(`run champion ${phase1}`),
  'run readout-scale': () => whetstone(`run readout-scale ${phase1}`),
  'sweep readout-scale, 50 points': () =>
    whetstone(`sweep readout-scale --over readout.scale=0.98:1:50 ${phase1}`),
})
report(
  'Whole commands on three Phase 1 MLPs, with nothing cached',
  Object.entries(commands).map(([command, seconds]) => ({
    command,
    seconds,
    'over run readout-scale': seconds / commands['run readout-scale'],
  })),
)

const home = newHome()
await whetstone(`run champion ${phase1}`, home)
const engine = openLiveEngine({ home })
const request = (await engine.call('getRun', { id: 1 })).request!
let edits = 0
const drag = (path: string, value: number) => async (): Promise<void> => {
  const pipeline = withParameter(request.pipeline, path, value * (1 + ++edits * 1e-4))
  await engine.call('check', { pipeline, round: request.suite.round })
  const { state } = await engine.call('rescore', { ...request, pipeline })
  if (state !== 'scored') throw new Error(`The edit was not rescored: ${state}`)
  await engine.call('neuronErrors', { subject: { request: { ...request, pipeline } }, mlp: 0 })
}
const drags = await timeSideBySide(
  { 'readout.scale': drag('readout.scale', 0.99), 'blend.squaredBias': drag('blend.squaredBias', 4e-5) },
  9,
)
report(
  "One edit of the champion: its bill, its score on three Phase 1 MLPs, and one MLP's signed errors",
  Object.entries(drags).map(([parameter, seconds]) => ({ parameter, ms: 1000 * seconds })),
)

const store = openStore(home)
const run = getRun(store, 1)
store.transaction(() => {
  for (let count = 1; count < 10_000; count++) saveRun(store, { ...run, parentId: count })
})
store.close()
const large = await timeSideBySide({
  'list 10,000 runs, for the window': () => engine.call('listRuns', {}),
  'ratios of 40 of them to a baseline': () =>
    engine.call('ratiosToBaseline', {
      baselineId: 1,
      runIds: Array.from({ length: 40 }, (_, row) => row + 2),
    }),
  '`runs` with 10,000': () => whetstone('runs', home),
})
engine.close()
const small = 'run champion --width 32 --depth 4 --set points.rows=500 --seed 1 --n-samples 1000 --n-mlps'
report('At scale', [
  ...Object.entries(large).map(([work, seconds]) => ({ work, seconds })),
  { work: 'truth and score for 100 MLPs at 32×4', seconds: await timeOnce(() => whetstone(`${small} 100`)) },
  {
    work: 'truth and score for 1,000 MLPs at 32×4',
    seconds: await timeOnce(() => whetstone(`${small} 1000`)),
  },
])

const memory = []
for (const line of ['run champion --n-mlps 2', 'run champion --n-mlps 8', 'predict covariance --n-mlps 40'])
  memory.push({ command: line, MB: await peakMegabytes(`${line} --round phase2`) })
report('Peak memory in Phase 2, over all processes', memory)
