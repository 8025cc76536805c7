import { join } from 'node:path'
import fc from 'fast-check'
import { expect, onTestFinished, test } from 'vitest'
import { builtInBlocks } from '#shared/blocks/index'
import { resolveRound, type RoundName } from '#shared/contest/rounds'
import { rootMlp } from '#shared/contest/seeds'
import { miniSeeds } from '#shared/contest/mini'
import { generateWeights } from '#shared/contest/weights'
import type { Pipeline } from '#shared/pipeline/file'
import { presets } from '#shared/pipeline/presets/index'
import { PipelineError } from '#shared/pipeline/validate'
import { checkExports, type ExportCase } from '#test/exports'
import { randomPipeline } from '#test/pipelines'
import { scratchFolder } from '#test/scratch'
import { runScript } from '#test/whest'
import { evaluate, NumericalError } from '../../backends'
import { designOf } from '../../runtime/design'
import { createServices } from '../../runtime/services'

const shapes = [
  [16, 4],
  [64, 4],
  [256, 3],
  [256, 8],
]

/** The smallest shape at which no block objects. */
function smallRound(pipeline: Pipeline, round: RoundName, among = shapes) {
  return among
    .map(([width, depth]) => resolveRound({ round, width, depth }))
    .find((small) => {
      try {
        return designOf(pipeline, small, builtInBlocks)
      } catch (error) {
        if (!(error instanceof PipelineError)) throw error
      }
    })
}

async function expectAgreement(cases: ExportCase[]) {
  const folder = scratchFolder()
  const services = createServices({ home: join(folder, 'home'), cores: 1 })
  onTestFinished(services.close)
  const results = await checkExports(services, folder, cases)
  results.forEach(({ faults }, index) =>
    expect.soft(faults, JSON.stringify(cases[index].pipeline)).toEqual([]),
  )

  const bills = cases.map(({ pipeline, round }) => designOf(pipeline, round, builtInBlocks).bill)
  const inputs = cases.map(({ round: { width, depth } }, index) => ({
    folder: join(folder, `${index}`),
    width,
    depth,
    bill: bills[index].flops,
  }))
  runScript<object[]>('inspect_exports.py', inputs).forEach((findings, index) => {
    const { flops, castAllowance } = bills[index]
    const fallback = { sound: true, fellBack: true }
    expect.soft(findings, JSON.stringify(cases[index].pipeline)).toMatchObject({
      forbidden: [],
      imports: ['flopscope', 'whestbench'],
      float32: { flops, fellBack: false },
      float64: { flops: flops + castAllowance, fellBack: false },
      sameValues: true,
      large: { flops },
      others: [fallback, fallback, fallback],
    })
  })
}

test(
  'every preset exports: valid, billed and predicted as here, within the rules, and safe at any shape',
  { timeout: 600_000 },
  async () => {
    await expectAgreement(
      presets.map(({ pipeline, round }) => ({
        pipeline,
        round: smallRound(pipeline, round)!,
        runner: 'subprocess',
      })),
    )
  },
)

/** Some random designs overflow or amplify rounding, which shows between our own float32 and float64. */
async function isWellPosed({ pipeline, round }: ExportCase) {
  const { program } = designOf(pipeline, round, builtInBlocks)
  const mlp = rootMlp(round, miniSeeds[0])
  const input = { weights: generateWeights(mlp), seed: Number(mlp.seed) }
  try {
    const [exact, rounded] = [
      await evaluate(program, input, 'reference'),
      await evaluate(program, input, 'cpu'),
    ]
    return exact.every(
      (value: number, at: number) => Math.abs(value - rounded[at]) < 5e-6 * (1 + Math.abs(value)),
    )
  } catch (error) {
    if (error instanceof NumericalError) return false
    throw error
  }
}

test('so do random pipelines', { timeout: 600_000 }, async () => {
  const wanted = Number(process.env.RANDOM_PIPELINES ?? 25)
  const cases: ExportCase[] = []
  for (const [index, pipeline] of fc.sample(randomPipeline, { seed: 3, numRuns: 10 * wanted }).entries()) {
    const round = smallRound(pipeline, index % 2 ? 'phase1' : 'phase2', [
      [
        [16, 4],
        [12, 3],
        [16, 2],
        [32, 5],
      ][index % 4],
    ])
    const candidate = round && ({ pipeline, round, runner: 'local' } as const)
    if (candidate && (await isWellPosed(candidate)) && cases.push(candidate) === wanted) break
  }
  expect(cases).toHaveLength(wanted)
  await expectAgreement(cases)
})
