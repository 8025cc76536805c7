/** Runs a submission's archive under the real `whest`, and sets what it measures beside our own figures. */
import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { Verification } from '#shared/api/interop'
import type { Conditions } from '#shared/api/runs'
import { runnerFor } from '#shared/contest/official'
import { processMemory } from '#shared/meter/memory'
import { writeFiles } from '../files/write-files'
import { scoreAll } from './scoring'
import type { Watcher } from '../runtime/jobs'
import { openBench } from './runs'
import type { Services } from '../runtime/services'
import { truthOf } from './suites'
import { writeDataset } from '../interop/datasets/write'
import { archiveFile, estimatorFile, unpackArchive } from '../interop/export/archive'
import type { Submission } from '../interop/export/submission'
import { nameOf } from '../interop/reports/audit'
import { requireHarness } from '../interop/harness/python'
import { measurements, setupTiming, validation } from '../interop/harness/readings'
import { untimedRules, Whest } from '../interop/harness/whest'

export async function verify(
  services: Services,
  request: Conditions,
  { design, stamp }: Submission,
  archive: Uint8Array,
  watcher: Watcher,
): Promise<Verification> {
  const harness = await requireHarness(services.home)
  const bench = await openBench(services, { ...request, repeats: 1, firstDraw: 0 }, [], watcher)
  const { round, members } = bench
  const [score] = await scoreAll(services, [design], bench, { ...watcher, partial: undefined })
  const truths = await truthOf(services, members, request, watcher)

  return Whest.use(harness, watcher, async (whest) => {
    const [packed, unpacked] = [join(whest.folder, archiveFile), join(whest.folder, 'submission')]
    await writeFile(packed, archive)
    writeFiles(
      unpacked,
      unpackArchive(archive).map(({ name, data }) => [name, data]),
    )
    const estimator = ['--estimator', join(unpacked, estimatorFile)]
    const [packaged, validated] = await Promise.all([
      whest.call('validate-package', packed),
      whest.call('validate', ...estimator),
    ])
    const dataset = await writeDataset(services, join(whest.folder, 'dataset'), members, truths, watcher)
    const report = await whest.run(
      ...estimator,
      '--dataset',
      dataset,
      '--runner',
      runnerFor(
        design.bill.measured ? (round.memoryLimitBytes ?? Infinity) : processMemory(design.program).bytes,
      ),
      ...untimedRules(round),
    )
    const readings = [
      validation('whest validate', validated),
      validation('whest validate-package', packaged),
      ...measurements(design, score, report),
      setupTiming(design.program, await whest.setupSeconds(join(unpacked, estimatorFile), round)),
    ]
    const mlps = report.mlps.map((mlp, index) => ({
      name: nameOf(mlp),
      flops: score.mlps[index].flops,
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
      stamp,
      harness,
      readings,
      mlps,
    }
  })
}
