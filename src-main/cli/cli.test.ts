import { execFile } from 'node:child_process'
import { readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { rounds } from '#shared/contest/rounds'
import { UserError } from '#shared/errors'
import { pipelineText } from '#shared/pipeline/file'
import { presetNamed } from '#shared/pipeline/presets/index'
import { report } from '#test/reports'
import { scratchFolder } from '#test/scratch'
import { nodeEntry } from '../paths'
import { buildProgram } from './program'

const small = '--width 32 --depth 3 --seed 1 --n-mlps 2 --backend cpu'
let home: string
let files: string

beforeEach(() => {
  ;[home, files] = [scratchFolder(), scratchFolder()]
  vi.stubEnv('WHETSTONE_HOME', home)
})
afterEach(() => {
  vi.unstubAllEnvs()
  vi.restoreAllMocks()
})

/** Runs a command in this process, and gives what it prints. */
async function whetstone(line: string, ...more: string[]): Promise<string> {
  const args = [...line.split(' '), ...more]
  const log = vi
    .spyOn(console, 'log')
    .mockClear()
    .mockImplementation(() => {})
  const program = await buildProgram(args[0])
  program.commands.forEach((command) => command.configureOutput({ writeErr: () => {} }))
  await program.parseAsync(args, { from: 'user' })
  return log.mock.calls.join('\n')
}
const json = async (line: string, ...more: string[]) => JSON.parse(await whetstone(line, ...more, '--json'))

function saved(name: string, content: string | Buffer): string {
  writeFileSync(join(files, name), content)
  return join(files, name)
}

test('cost and predict agree on the bill, and store nothing', async () => {
  const cost = await json('cost champion --width 32 --depth 3')
  const { mlps } = await json(`predict champion ${small}`)
  expect(cost.by_block.reduce((total: number, part: { flops: number }) => total + part.flops, 0)).toBe(
    cost.flops,
  )
  expect(cost.compute_utilization).toBe(cost.effective_compute / 2 ** 41)
  expect([mlps.length, mlps[0].means.length, mlps[0].means[0].length, mlps[0].flops_used]).toEqual([
    2,
    3,
    32,
    cost.flops,
  ])
  expect(await json('runs')).toEqual([])
})

test('a run has the official keys, and can be listed, noted, compared and deleted', async () => {
  const { run_id, results } = await json(`run champion ${small} --n-samples 2e4 --name`, 'a\x1b[2Jb')
  expect(results.final_layer_mse).toBe(results.per_layer_mse[2])
  expect(results.adjusted_final_layer_score).toBeCloseTo(results.final_layer_mse / 10, 15)
  expect(results.corrected_score).toBeCloseTo((results.final_layer_mse - results.noise_floor) / 10, 15)
  expect(results.per_mlp[1]).toMatchObject({ mlp_index: 1, budget_exhausted: false })
  await whetstone(`run run:${run_id} ${small} --n-samples 2e4 --set readout.scale=0.5 --parent ${run_id}`)
  expect(await json('note 2 --mark killed')).toMatchObject({ mark: 'killed', parent_id: 1 })
  expect(await json('compare 1 2')).toMatchObject({
    ratio: expect.any(Number),
    differences: [{ label: 'readout.scale' }],
  })
  const { per_layer_corrected_mse: layers } = await json('compare 1 2 --layers')
  expect([layers[1][0] === layers[0][0], layers[1][2] > 10 * layers[0][2]]).toEqual([true, true])
  expect(await json('cost run:1')).toEqual(await json('cost champion --width 32 --depth 3'))
  expect(await json('cost run:1 --round phase1')).toEqual(await json('cost champion --round phase1'))
  expect(await whetstone('runs')).toContain('a [2Jb')
  await expect(whetstone('delete 1 3')).rejects.toThrow('There is no run 3.')
  await whetstone('delete 1')
  expect(await json('runs')).toMatchObject([{ run_id: 2, parent_id: null }])
})

test("a sweep's best is judged on fresh MLPs by an option, and imports are compared on the basis asked for", async () => {
  const sweep = `sweep readout-scale ${small} --n-samples 2e4 --set readout.scale=0.5 --over readout.scale=0.5,1`
  const { best_run_id, fresh } = await json(`${sweep} --fresh-mlps 4`)
  expect(fresh).toMatchObject({
    outcome: 'better',
    basis: { n_mlps: 4 },
    runs: [{}, { parent_id: best_run_id }],
  })
  expect(await json('compare --fresh 2 1')).toMatchObject({ winner: 5, basis: { n_mlps: 5 } })
  expect(await json(`${sweep} --flop-budget 10`)).toMatchObject({ best: null, best_run_id: null })

  const imported = (name: string, residual: number, calls: number) =>
    json(
      'import',
      saved('report.json', JSON.stringify(report({ round: rounds.phase1, residual, calls }))),
      '--name',
      name,
    )
  expect(await imported('quick', 0.01, 9000)).toMatchObject({
    name: 'quick',
    noise_floor: null,
    corrected_score_interval: null,
  })
  await imported('slow', 0.02, 100)
  expect(await json('compare 6 7')).toMatchObject({ winner: 6, basis: { time: 'measured', noise: 'kept' } })
  expect(await json('compare 6 7 --time estimated')).toMatchObject({
    winner: 7,
    basis: { time: 'estimated' },
  })
})

test('a pipeline saved on Windows costs what the preset does', async () => {
  const text = pipelineText(presetNamed('champion')).replaceAll('\n', '\r\n')
  expect(await json('cost', saved('my champion.json', `\uFEFF${text}`))).toEqual(await json('cost champion'))
  expect(await json('cost', saved('wide.json', Buffer.from(`\uFEFF${text}`, 'utf16le')))).toEqual(
    await json('cost champion'),
  )
})

test('bad input gets one clear message, and changes nothing stored', async () => {
  const champion = presetNamed('champion')
  const withBlock = (name: string, index: number, change: object) =>
    saved(
      name,
      pipelineText({
        ...champion,
        blocks: champion.blocks.with(index, { ...champion.blocks[index], ...change }),
      }),
    )
  const cases: [string, RegExp][] = [
    ['run champ', /no preset "champ"/],
    ['run missing.json', /Cannot read missing.json/],
    [`run ${saved('cut.json', '{"format": 1,')}`, /cut.json: The pipeline is not valid JSON/],
    [`run ${withBlock('unknown.json', 1, { type: 'magic' })}`, /no block of type "magic"/],
    [`run ${withBlock('cycle.json', 2, { inputs: { estimate: 'blend' } })}`, /cycle/],
    ['run champion --set point.rows=4', /no block "point"/],
    ['run champion --set points.row=4', /no parameter "row"/],
    ['run champion --set readout.scale=0,99', /scale cannot be "0,99"/],
    ['run champion --seed 1.5', /Bad seed "1.5"/],
    ['run champion --mlp-seeds 5,6,5', /Seeds 1 and 3 of the list are the same/],
    ['run champion --width 5000', /width must be a whole number from 1 to 4096/],
    ['run champion --width 4096 --depth 200', /width² × depth must be at most/],
    ['run champion --seed 1 --n-mlps 1e9', /at most 10000 MLPs/],
    ['run champion --repeats 1e6', /1000/],
    ['predict champion --set points.rows=1e6 --backend cpu', /makes an array of 4.1 GB/],
    ['sweep champion --over readout.scale=5,6 --backend cpu', /scale cannot be 5/],
    ['fit champion --tune points.antithetic', /not a number/],
    ['compare 1', /from 2 to 6 runs/],
  ]
  for (const [line, message] of cases) {
    const error = await whetstone(line).catch((thrown) => thrown)
    expect(error, line).toBeInstanceOf(UserError)
    expect(error.message, line).toMatch(message)
  }
  expect(readdirSync(home)).toEqual([])
})

test('a failure is one line on standard error, and a non-zero status', async () => {
  const { path, execArgv } = nodeEntry('cli')
  const result = await new Promise((resolve) =>
    execFile(
      process.execPath,
      [...execArgv, path, 'cost', 'champion', '--width', '0', '--json'],
      (error, stdout, stderr) => resolve({ status: error?.code, stdout, lines: stderr.trim().split('\n') }),
    ),
  )
  expect(result).toEqual({ status: 1, stdout: '', lines: [expect.stringContaining('--width')] })
})
