// Exports presets at the contest's own shapes, and runs each under the official harness.
//   npx tsx scripts/check-exports.ts [--round NAME]... [PRESET]...
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { builtInBlocks } from '#shared/blocks/index'
import { resolveRound, roundNames, type Round } from '#shared/contest/rounds'
import { UserError } from '#shared/errors'
import { formatInteger, formatScientific } from '#shared/format'
import { checkProgram } from '#shared/meter/checklist'
import type { Pipeline } from '#shared/pipeline/file'
import { presetNamed, presets } from '#shared/pipeline/presets/index'
import { PipelineError } from '#shared/pipeline/validate'
import { checkExports } from '#test/exports'
import { designOf } from '../src-main/runtime/design'
import { createServices } from '../src-main/runtime/services'

const { values, positionals } = parseArgs({
  options: { round: { type: 'string', multiple: true } },
  allowPositionals: true,
})
const pipelines =
  positionals.length > 0 ? positionals.map(presetNamed) : presets.map(({ pipeline }) => pipeline)

function misfit(pipeline: Pipeline, round: Round): string | undefined {
  try {
    const failure = checkProgram(designOf(pipeline, round, builtInBlocks)).find(
      ({ state }) => state === 'fail',
    )
    return failure && `${failure.title}: ${failure.reading}`
  } catch (error) {
    if (error instanceof PipelineError) return error.message
    throw error
  }
}

async function check(pipeline: Pipeline, round: Round): Promise<string> {
  const reason = misfit(pipeline, round)
  if (reason) return `does not fit (${reason})`
  const folder = mkdtempSync(join(tmpdir(), 'whetstone-exports-'))
  const services = createServices({ home: join(folder, 'home') })
  try {
    const [{ flops, gap, mseGap, faults }] = await checkExports(services, folder, [
      { pipeline, round, runner: 'subprocess' },
    ])
    if (faults.length > 0) process.exitCode = 1
    const gaps = `gap ${formatScientific(gap, 2)}${mseGap === undefined ? '' : `, in MSE ${formatScientific(mseGap, 2)}`}`
    return faults.length > 0
      ? `FAILS: ${faults.join('; ')}`
      : `${formatInteger(flops)} FLOPs in both, ${gaps}`
  } catch (error) {
    if (!(error instanceof UserError)) throw error
    process.exitCode = 1
    return `FAILS: ${error.message}`
  } finally {
    services.close()
    rmSync(folder, { recursive: true, force: true })
  }
}

for (const round of (values.round ?? roundNames).map((name) => resolveRound({ round: name })))
  for (const pipeline of pipelines)
    console.log(`${round.name} ${pipeline.name}: ${await check(pipeline, round)}`)
