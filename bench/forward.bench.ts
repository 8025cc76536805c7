// A plain forward pass with layer sums, on the CPU back end and in numpy.
import { execFileSync } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { matmul, relu, stack, sum } from '#shared/array/index'
import { input, trace } from '#shared/array/trace'
import { rounds } from '#shared/contest/rounds'
import { suiteMlps } from '#shared/contest/seeds'
import { generateWeights } from '#shared/contest/weights'
import { Generator } from '#shared/random/generator'
import { python } from '#test/tools'
import { openBackend } from '../src-main/backends'
import { fairEnvironment as env, report, timeSideBySide } from './measure'

const weightsFile = join(process.env.WHETSTONE_HOME!, 'weights')
const backend = await openBackend('cpu')
const results = []
for (const round of [rounds.phase1, rounds.phase2]) {
  const weights = generateWeights(suiteMlps(round, '42', 1)[0])
  writeFileSync(weightsFile, Buffer.concat(weights.map(({ buffer }) => new Uint8Array(buffer))))
  for (const rows of [2048, 2 ** 23 / round.width]) {
    const program = trace(round, (matrices) => {
      let h = input('points', [rows, round.width])
      return { output: stack(matrices.map((W) => sum((h = relu(matmul(h, W))), 0))) }
    })
    const points = Generator.fromSeed(0).standardNormal(rows * round.width, 'float32')
    const prepared = await backend.prepare(program, { wanted: [program.output] })
    const { ours } = await timeSideBySide(
      { ours: () => prepared.run({ weights, seed: 0, inputs: { points } }) },
      5,
    )
    await prepared.dispose()
    const script = join(import.meta.dirname, 'time_numpy.py')
    const numpy = Number(execFileSync(python, [script, weightsFile, `${round.width}`, `${rows}`], { env }))
    results.push({
      shape: `${round.width}×${round.depth}`,
      rows,
      'numpy (s)': numpy,
      'Whetstone (s)': ours,
      'times faster': numpy / ours,
    })
  }
}
report('A forward pass with layer sums', results)
await backend.dispose()
