/** Runs a submission's archive under the real `whest`, and sets what it measures beside our own figures. */
import { mkdir, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { Reading, Verification } from '#shared/api/interop'
import type { RunRequest } from '#shared/api/runs'
import { operandsOf, type Program } from '#shared/array/program'
import { whestRules } from '#shared/contest/official'
import type { Score } from '#shared/contest/score-types'
import { mean, sum } from '#shared/contest/statistics'
import { formatInteger, formatScientific, formatSeconds, missing } from '#shared/format'
import { FLOPSCOPE_VERSION } from '#shared/meter/prices'
import { graderSeconds } from '#shared/meter/time'
import type { Design } from '../../engine/design'
import { scoreAll } from '../../engine/evaluation/scoring'
import type { Watcher } from '../../engine/jobs'
import { openBench } from '../../engine/runs'
import type { Services } from '../../engine/services'
import { truthOf } from '../../engine/suites'
import { writeDataset } from '../datasets/write'
import { archiveFile, estimatorFile, unpackArchive } from '../export/archive'
import { archiveOf, submissionOf } from '../export/submission'
import { failureOf, nameOf } from '../reports/audit'
import { extractJson } from '../reports/extract'
import type { Report } from '../reports/formats'
import { lastWords, requireHarness, type Finished } from './python'
import { Whest } from './whest'

/** Whether rounding can change a choice, or is amplified, so that two right results differ by more than it. */
export function isSensitive({ nodes }: Program): boolean {
  return nodes.some(
    (node) =>
      node.op === 'argsort' || node.op === 'eigh' || (node.op === 'matmul' && node.attributes.strassen),
  )
}

/** Rounding moves a prediction by about 1e-6, and so its MSE by twice that times its error. */
export function mseAgrees(ours: number, theirs: number, sensitive: boolean): boolean {
  return Math.abs(ours - theirs) <= (sensitive ? 0.03 : 1e-3) * ours + 2e-6 * Math.sqrt(ours) + 1e-12
}

function validation(title: string, finished: Finished): Reading {
  const reading = { title, ours: missing, theirs: finished.ok ? 'passes' : 'fails' }
  if (!finished.stdout.includes('"ok"')) return { ...reading, state: 'fail', note: lastWords(finished) }
  type Finding = { message?: string; detail?: string; status?: string }
  const {
    error,
    issues = [],
    checks = [],
  } = extractJson(finished.stdout, title, (value) => 'ok' in value) as {
    error?: Finding
    issues?: Finding[]
    checks?: Finding[]
  }
  const faults = [...(error ? [error] : []), ...issues, ...checks.filter(({ status }) => status === 'fail')]
  if (finished.ok && faults.length === 0) return { ...reading, state: 'pass' }
  return {
    ...reading,
    theirs: 'fails',
    state: 'fail',
    note: faults.map(({ message, detail }) => message ?? detail).join(' '),
  }
}

function timing(title: string, estimate: number, measured: number, limit: number | null): Reading {
  const reading = { title, ours: `about ${formatSeconds(estimate)}`, theirs: formatSeconds(measured) }
  if (limit === null || measured <= limit) return { ...reading, state: 'pass' }
  return {
    ...reading,
    state: 'warn',
    note: `Over the limit of ${limit} s on this machine. Ours is the estimate for the grader, which may be faster.`,
  }
}

function measurements({ program, round, bill }: Design, score: Score, report: Report): Reading[] {
  const { mlps, meter } = report
  const failed = mlps.filter((mlp) => failureOf(mlp, round, report))
  const misbilled = mlps.find((mlp) => mlp.flops_used !== bill.flops)
  const differs = mlps.some(
    (mlp, index) => !mseAgrees(score.mlps[index].drawMse[0], mlp.final_layer_mse, isSensitive(program)),
  )
  const seconds = sum(
    program.nodes.map((node) => (node.setup ? 0 : graderSeconds(node, operandsOf(program, node)))),
  )
  const verdict = (note: string | false | undefined): Pick<Reading, 'state' | 'note'> =>
    note ? { state: 'fail', note } : { state: 'pass' }
  return [
    {
      ...{
        title: 'Failed MLPs',
        ours: `${score.failedMlps} of ${mlps.length}`,
        theirs: `${failed.length} of ${mlps.length}`,
      },
      ...verdict(
        failed.length > 0 && `On ${nameOf(failed[0])}, ${failureOf(failed[0], round, report)!.message}.`,
      ),
    },
    {
      ...{
        title: 'FLOPs',
        ours: formatInteger(bill.flops),
        theirs: formatInteger((misbilled ?? mlps[0]).flops_used),
      },
      ...verdict(
        misbilled &&
          `They must be equal. Ours are the prices of flopscope ${FLOPSCOPE_VERSION}, and this is ${meter}.`,
      ),
    },
    {
      title: 'Final-layer MSE',
      ours: formatScientific(score.officialMse, 5),
      theirs: formatScientific(mean(mlps.map((mlp) => mlp.final_layer_mse)), 5),
      ...verdict(differs && 'They differ by more than rounding.'),
    },
    timing(
      'Unmetered time',
      bill.unmeteredSeconds,
      Math.max(...mlps.map((mlp) => mlp.residual_wall_time_s)),
      round.residualLimitSeconds,
    ),
    timing(
      'Time for one MLP',
      seconds,
      Math.max(...mlps.map((mlp) => mlp.wall_time_s)),
      round.wallLimitSeconds,
    ),
  ]
}

/** With no `archive`, the one that an export would write. */
export async function verify(
  services: Services,
  request: RunRequest,
  watcher: Watcher,
  archive?: Uint8Array,
): Promise<Verification> {
  const harness = await requireHarness(services.home)
  const bench = await openBench(
    services,
    { ...request, repeats: 1, firstDraw: 0 },
    [request.pipeline],
    watcher,
  )
  const { round, members } = bench
  const design = bench.design(request.pipeline)
  archive ??= archiveOf(submissionOf(design))
  const [score] = await scoreAll(services, [design], bench, { ...watcher, partial: undefined })
  const truths = await truthOf(services, members, request, watcher)

  return Whest.use(harness, watcher, async (whest) => {
    const [packed, unpacked] = [join(whest.folder, archiveFile), join(whest.folder, 'submission')]
    await mkdir(unpacked)
    await writeFile(packed, archive)
    for (const { name, data } of unpackArchive(archive)) await writeFile(join(unpacked, name), data)
    const estimator = ['--estimator', join(unpacked, estimatorFile)]
    const [packaged, validated] = await Promise.all([
      whest.call('validate-package', packed),
      whest.call('validate', ...estimator),
    ])
    const dataset = await writeDataset(services, join(whest.folder, 'dataset'), members, truths, watcher)
    // A slow or busy machine must not zero the predictions. Its times are measured and shown instead.
    const untimed = { ...round, lambdaFlopsPerSecond: 0, residualLimitSeconds: null, wallLimitSeconds: 3600 }
    const report = await whest.run(
      ...estimator,
      '--dataset',
      dataset,
      '--runner',
      'subprocess',
      '--setup-timeout',
      '120',
      ...whestRules(untimed),
    )
    const readings = [
      validation('whest validate', validated),
      validation('whest validate-package', packaged),
      ...measurements(design, score, report),
    ]
    const mlps = report.mlps.map((mlp, index) => ({
      name: nameOf(mlp),
      flops: design.bill.flops,
      mse: score.mlps[index].drawMse[0],
      whest: {
        flops: mlp.flops_used,
        mse: mlp.final_layer_mse,
        wallSeconds: mlp.wall_time_s,
        unmeteredSeconds: mlp.residual_wall_time_s,
      },
    }))
    return {
      passed: readings.every(({ state }) => state !== 'fail'),
      fingerprint: design.fingerprint,
      harness,
      readings,
      mlps,
    }
  })
}
