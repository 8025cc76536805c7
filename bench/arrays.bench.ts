// What large array parameters add to opening a pipeline, and to the meter.
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { formatInteger, formatSeconds } from '#shared/format'
import { parsePipeline } from '#shared/pipeline/file'
import { Generator } from '#shared/random/generator'
import { nudgedPipeline, withNudge } from '#test/arrays-page'
import { openEngine } from '../src-main/api/engine'
import { report, timeSideBySide } from './measure'

const folder = mkdtempSync(join(tmpdir(), 'whetstone-bench-'))
const newEngine = (): ReturnType<typeof openEngine> =>
  openEngine({ home: withNudge(mkdtempSync(join(folder, 'home-'))) })
const [path, round] = [join(folder, 'mine.json'), { round: 'warmup' } as const]

const rows = []
for (const hidden of [16, 125_000, 1_250_000]) {
  const { call, close } = newEngine()
  const values = Generator.fromSeed(1).standardNormal(8 * hidden, 'float32')
  const set = {
    'nudge.hidden': hidden,
    'nudge.outer': await call('keepArray', { shape: [8, hidden], values }),
  }
  const { pipeline } = await call('resolvePipeline', { source: parsePipeline(nudgedPipeline), set })
  let edits = 0
  const seconds = await timeSideBySide({
    save: () => call('savePipeline', { pipeline, path }),
    async 'open and bill, in a new store'() {
      const fresh = newEngine()
      await fresh.call('cost', await fresh.call('resolvePipeline', { source: path }))
      fresh.close()
    },
    'the meter, after an edit': () =>
      call('check', { pipeline, round: { ...round, flopBudget: 1e12 + edits++ } }),
  })
  close()
  rows.push({
    weights: formatInteger(values.length),
    ...Object.fromEntries(Object.entries(seconds).map(([name, each]) => [name, formatSeconds(each)])),
  })
}
report('Array parameters', rows)
rmSync(folder, { recursive: true })
