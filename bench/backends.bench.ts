// The CPU back end beside numpy: a plain forward pass, and each preset beside its own export under flopscope.
import { execFileSync } from 'node:child_process'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { matmul, normal, relu, stack, sum } from '#shared/array/index'
import type { Program } from '#shared/array/program'
import { trace } from '#shared/array/trace'
import { rounds, type Round } from '#shared/contest/rounds'
import { suiteMlps } from '#shared/contest/seeds'
import { generateWeights } from '#shared/contest/weights'
import { compile } from '#shared/pipeline/compile'
import { presets } from '#shared/pipeline/presets/index'
import { DATA_FILE, printEstimator } from '#shared/python/estimator'
import { Generator } from '#shared/random/generator'
import { python } from '#test/tools'
import { openBackend, type Values } from '../src-main/backends'
import { fairEnvironment as env, report, timeOnce, timeSideBySide } from './measure'

/** Anything slower is timed once, with no warming up. */
const LONG_SECONDS = 2

const folder = mkdtempSync(join(tmpdir(), 'whetstone-bench-'))
const backend = await openBackend('cpu')

async function race(
  round: Round,
  program: Program,
  job: object,
  known: Values = new Map(),
): Promise<Record<string, number>> {
  const [mlp] = suiteMlps(round, '42', 1)
  const weights = generateWeights(mlp)
  const start = performance.now()
  const prepared = await backend.prepare(program, { wanted: [program.output], known: [...known.keys()] })
  const preparing = (performance.now() - start) / 1000
  const run = (): Promise<Values> => prepared.run({ weights, seed: mlp.seed, known })
  const first = await timeOnce(run)
  const ours = first > LONG_SECONDS ? first : (await timeSideBySide({ run })).run
  await prepared.dispose()

  writeFileSync(join(folder, 'weights'), Buffer.concat(weights.map(({ buffer }) => new Uint8Array(buffer))))
  const input = JSON.stringify({
    ...job,
    folder,
    width: round.width,
    seed: mlp.seed,
    longSeconds: LONG_SECONDS,
  })
  const theirs = Number(execFileSync(python, [join(import.meta.dirname, 'time_numpy.py')], { input, env }))
  return {
    'prepare once (s)': preparing,
    'ours (s)': ours,
    'numpy (s)': theirs,
    'times faster': theirs / ours,
  }
}

const forwards = []
for (const round of [rounds.phase1, rounds.phase2]) {
  for (const rows of [2048, 2 ** 23 / round.width]) {
    const program = trace(round, (weights) => {
      let h = normal([rows, round.width])
      return { output: stack(weights.map((W) => sum((h = relu(matmul(h, W))), 0))) }
    })
    const points = Generator.fromSeed(0).standardNormal(rows * round.width, 'float32')
    const known = new Map([[program.nodes.findIndex(({ op }) => op === 'normal'), points]])
    forwards.push({
      shape: `${round.width}×${round.depth}`,
      rows,
      ...(await race(round, program, { rows }, known)),
    })
  }
}
report('A forward pass with layer sums', forwards)

const estimators = []
for (const { pipeline, round: name } of presets) {
  const round = rounds[name]
  const program = compile(pipeline, round)
  const { source, data } = printEstimator(program, round, pipeline)
  writeFileSync(join(folder, 'estimator.py'), source)
  estimators.push({
    preset: pipeline.name,
    round: name,
    ...(await race(round, program, { data, dataFile: DATA_FILE })),
  })
}
report('One MLP, beside the export under flopscope', estimators)

await backend.dispose()
rmSync(folder, { recursive: true })
