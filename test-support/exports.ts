// Whole exports under the official harness, beside our own bill and predictions.
import { join } from 'node:path'
import { builtInBlocks } from '#shared/blocks/index'
import { layerMse } from '#shared/contest/mlp-score'
import type { Round } from '#shared/contest/rounds'
import { rootMlp } from '#shared/contest/seeds'
import { miniSeeds } from '#shared/contest/mini'
import { mean } from '#shared/contest/statistics'
import { generateWeights } from '#shared/contest/weights'
import type { Pipeline } from '#shared/pipeline/file'
import { evaluate } from '../src-main/backends'
import { designOf } from '../src-main/runtime/design'
import { unwatched } from '../src-main/runtime/jobs'
import type { Services } from '../src-main/runtime/services'
import { writeDataset } from '../src-main/interop/datasets/write'
import { submissionOf } from '../src-main/interop/export/submission'
import { writeSubmission } from '../src-main/interop/export/write'
import { isSensitive } from '../src-main/interop/harness/readings'
import { untimedRules } from '../src-main/interop/harness/whest'
import { readReport } from '../src-main/interop/reports/formats'
import { ensureTruth } from '../src-main/truth/ensure'
import { whestAll } from './whest'

export interface ExportCase {
  pipeline: Pipeline
  round: Round
  runner: 'subprocess' | 'local'
}

interface Agreement {
  name: string
  flops: number
  /** The root mean square gap between the two predictions, over that of ours. */
  gap: number
  /** For a design that selects, truncates or uses Strassen: the relative gap between the two MSEs. */
  mseGap?: number
  /** Empty when all is well. */
  faults: string[]
}

/** Some tens of float32 roundings. Other draws, or any slip in the maths, give a hundred times this. */
const roundingGap = 2e-5
const sensitiveMseGap = 0.03

/**
 * The harness reports errors and no predictions. So each export is scored against our own prediction, whose
 * "MSE" is then the gap between the two; and a sensitive one, in a second row, against the real truth too.
 */
export async function checkExports(
  services: Services,
  folder: string,
  cases: ExportCase[],
): Promise<Agreement[]> {
  const commands: Record<string, string[]> = {}
  const prepared = []
  for (const [index, { pipeline, round, runner }] of cases.entries()) {
    const design = designOf(pipeline, round, builtInBlocks)
    const [output, dataset] = [join(folder, `${index}`), join(folder, `${index}-data`)]
    await writeSubmission(submissionOf(design), output, false)
    const mlp = rootMlp(round, miniSeeds[0])
    const ours = await evaluate(
      design.program,
      { weights: generateWeights(mlp), seed: Number(mlp.seed) },
      'cpu',
    )
    const truths = isSensitive(design.program)
      ? await ensureTruth([mlp], { kind: 'fast', samples: 100_000 }, services)
      : []
    const rows = [{ means: ours, noiseFloors: [1], variances: [1] }, ...truths]
    await writeDataset(
      services,
      dataset,
      rows.map(() => ({ mlp, name: 'mlp' })),
      rows,
      unwatched,
    )
    const estimator = ['--estimator', join(output, 'estimator.py')]
    commands[`validate ${index}`] = ['validate', ...estimator]
    commands[`validate-package ${index}`] = ['validate-package', join(output, 'submission.tar.gz')]
    commands[`run ${index}`] = [
      'run',
      ...estimator,
      '--dataset',
      dataset,
      '--runner',
      runner,
      ...untimedRules(round),
    ]
    prepared.push({ design, ours, truth: truths.at(0) })
  }
  const answers = whestAll(commands)

  return prepared.map(({ design: { pipeline, round, bill }, ours, truth }, index) => {
    const faults = ['validate', 'validate-package']
      .map((command) => answers[`${command} ${index}`])
      .filter(({ status, stdout }) => status !== 0 || stdout.includes('"fail"'))
      .map(({ stdout }) => stdout)
    const { mlps, totals } = readReport(answers[`run ${index}`].stdout, pipeline.name)
    const [againstOurs, againstTruth] = mlps
    const gap = Math.sqrt(mean(againstOurs.per_layer_mse) / (mean([...ours].map((value) => value ** 2)) || 1))
    const mseGap =
      truth && Math.abs(againstTruth.final_layer_mse / layerMse(ours, truth.means, round.width).at(-1)! - 1)
    if (totals.n_failed_mlps! > 0) faults.push(`an MLP failed: ${againstOurs.error}`)
    if (againstOurs.flops_used !== bill.flops)
      faults.push(`whest billed ${againstOurs.flops_used}, and we ${bill.flops}`)
    if (gap > roundingGap && !(mseGap !== undefined && mseGap <= sensitiveMseGap))
      faults.push(`the predictions differ by ${gap}, and the MSEs by ${mseGap}`)
    return { name: pipeline.name, flops: bill.flops, gap, mseGap, faults }
  })
}
