// Runs printed programs under the real flopscope, and sets the results beside ours.
import { execFileSync, spawn } from 'node:child_process'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished } from 'vitest'
import type { Program } from '#shared/array/program'
import { rounds } from '#shared/contest/rounds'
import { suiteMlps } from '#shared/contest/seeds'
import { generateWeights } from '#shared/contest/weights'
import { bill } from '#shared/meter/bill'
import { DATA_FILE, printEstimator } from '#shared/python/estimator'
import { evaluate } from '../src-main/backends'
import { tablesFile } from '../src-main/interop/export/tables'
import { scratchFolder } from './scratch'
import { projectRoot, python, toolFolders } from './tools'

interface Options {
  /** Through flopscope's client and server, as the grader runs it. */
  remote?: boolean
  tolerance?: number
  /** What the weights are multiplied by. */
  gain?: number
}

function startServer(folder: string): Record<string, string> {
  const url = `ipc://${join(folder, 'flopscope.sock')}`
  const server = spawn(python, ['-m', 'flopscope_server', '--url', url], { stdio: 'ignore' })
  onTestFinished(() => void server.kill())
  return { FLOPSCOPE_SERVER_URL: url, PYTHONPATH: toolFolders.graderClient }
}

interface Outcome {
  flops: number
  means: string[]
  /** Through the client alone. */
  calls: number
  setupCalls: number
  error?: string
}

/** The bill leaves out the generator's making, and the casts of weights that nothing reads. */
function unbilledCalls({ nodes, depth }: Program): number {
  return (
    depth -
    nodes.filter(({ op }) => op === 'weights').length +
    Number(nodes.some(({ op }) => op === 'normal'))
  )
}

/** Each program's export must be metered at exactly our bill, and give the reference back end's values. */
export async function expectFlopscopeToAgree(
  programs: Program[],
  { remote, tolerance = 2e-3, gain = 1 }: Options = {},
): Promise<Outcome[]> {
  const root = scratchFolder()
  const cases = programs.map((program, index) => {
    const [mlp] = suiteMlps(program, String(index), 1)
    const { source, data } = printEstimator(program, rounds.phase2, { name: `case ${index}` })
    const folder = join(root, String(index))
    mkdirSync(folder)
    writeFileSync(join(folder, 'estimator.py'), source)
    if (data.length > 0) writeFileSync(join(folder, DATA_FILE), tablesFile(data))
    const weights = generateWeights(mlp).map((W) => W.map((x) => gain * x))
    return { program, source, folder, seed: Number(mlp.seed), weights }
  })
  const input = cases.map(({ program: { width }, folder, seed, weights }) => ({
    folder,
    seed,
    weights: weights.map((W) =>
      Array.from({ length: width }, (_, row) => [...W.subarray(row * width, (row + 1) * width)]),
    ),
  }))
  const printed = execFileSync(python, [join(projectRoot, 'test-support', 'run_estimators.py')], {
    input: JSON.stringify(input),
    env: { ...process.env, ...(remote && startServer(root)) },
    stdio: 'pipe',
    maxBuffer: 2 ** 28,
  })
  const results = JSON.parse(printed.toString()) as Outcome[]

  for (const [index, { program, source, seed, weights }] of cases.entries()) {
    const { flops, means, calls, error } = results[index]
    expect(error, source).toBeUndefined()
    const billed = bill(program, rounds.phase2)
    expect.soft(flops, source).toBe(billed.flops)
    if (remote) expect.soft(calls, source).toBe(billed.calls + unbilledCalls(program))
    const ours = await evaluate(program, { weights, seed })
    const gaps = means.map((value, at) => Math.abs(Number(value) - ours[at]) / (1 + Math.abs(ours[at])))
    expect(gaps, source).toHaveLength(ours.length)
    expect.soft(Math.max(...gaps), source).toBeLessThan(tolerance)
  }
  return results
}
