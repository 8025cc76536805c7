import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Command } from 'commander'
import type { Exported, Verification } from '#shared/api/interop'
import { submissionCommands } from '#shared/contest/official'
import { roundLabel } from '#shared/contest/suite'
import { UserError } from '#shared/errors'
import { formatBytes, formatCount } from '#shared/format'
import type { CheckItem } from '#shared/meter/checklist'
import { withRound } from '#shared/pipeline/round'
import { designOf } from '../../runtime/design'
import { resolveSuite } from '../../experiments/suites'
import { archiveFile } from '../../interop/export/archive'
import { submissionOf } from '../../interop/export/submission'
import { writeSubmission } from '../../interop/export/write'
import { catalogueFor } from '../../own-blocks/recorded'
import { conditionsOf, type ConditionOptions } from '../conditions'
import { addHarnessOption, ensureHarness, type HarnessOptions } from '../harness'
import { addBackendOption, addSuiteOptions, addTruthOptions } from '../options'
import { print, printable, table } from '../output'
import { addPipelineArgument, loadPipeline, type PipelineOptions } from '../pipeline'
import { withEngine, withServices } from '../session'

interface Options extends PipelineOptions, ConditionOptions, HarnessOptions {
  output: string
  force?: boolean
  verify?: boolean
  dryRun?: boolean
}

const marks = { pass: 'ok', warn: 'warning', fail: 'FAILS' }

function checklistText(checklist: CheckItem[]): string {
  const remedies = checklist
    .filter(({ remedy }) => remedy)
    .map(({ title, block, remedy }) => `${title}${block ? `, block "${block}"` : ''}: ${remedy}`)
  return [
    table(
      ['', '', ''],
      checklist.map(({ state, title, reading }) => [marks[state], title, reading]),
    ),
    ...remedies,
  ].join('\n')
}

function verificationText({ harness, readings, mlps }: Verification): string {
  const rows = readings.map(({ state, title, ours, theirs }) => [marks[state], title, ours, theirs])
  const notes = readings.filter(({ note }) => note).map(({ title, note }) => `${title}: ${note}`)
  return [
    table(
      ['', `On ${formatCount(mlps.length, 'MLP')}`, '>Whetstone', `>whestbench ${harness.whestbench}`],
      rows,
    ),
    ...notes,
  ].join('\n')
}

function written(exported: Exported): Exported & { state: 'written' } {
  if (exported.state === 'written') return exported
  throw new UserError(
    `Nothing was written: ${exported.folder} holds ${exported.edited.join(', ')}, which an export did not leave as it is now. Choose another --output, or add --force to overwrite.`,
  )
}

export default function define(command: Command): void {
  addHarnessOption(addBackendOption(addTruthOptions(addSuiteOptions(addPipelineArgument(command)))))
    .description(
      'write estimator.py, pipeline.json and submission.tar.gz, unless they would fail on the grader',
    )
    .option('--output <dir>', 'where to write them', 'submission')
    .option('--force', 'overwrite files that have been edited')
    .option('--dry-run', 'show the checklist, and write nothing')
    .addOption(
      command
        .createOption('--verify', 'run the archive under the official harness, on one MLP by default')
        .conflicts('dryRun'),
    )
    .action(async (source: string, options: Options) => {
      const { pipeline, round } = await withEngine((session) => loadPipeline(session, source, options))
      const conditions = conditionsOf({
        ...options,
        ...round,
        nMlps: options.nMlps ?? (options.mlpSeeds ? undefined : 1),
      })
      const { design, checklist, exported, verification } = await withServices(async (services, watcher) => {
        const { round } = await resolveSuite(services, conditions.suite, watcher)
        const design = designOf(withRound(pipeline, round), round, catalogueFor(services, pipeline))
        const submission = submissionOf(design)
        const { checklist } = submission
        if (options.dryRun) return { design, checklist }
        const exported = written(await writeSubmission(submission, options.output, options.force ?? false))
        if (!options.verify) return { design, checklist, exported }
        await ensureHarness(services, options, watcher, `Wrote ${exported.folder}, but cannot verify it. `)
        const { verify } = await import('../../experiments/verify')
        const archive = readFileSync(join(exported.folder, archiveFile))
        return {
          design,
          checklist,
          exported,
          verification: await verify(services, { ...conditions, pipeline }, watcher, archive),
        }
      })
      const { flops, calls } = design.bill
      print(
        options,
        {
          round: design.round.name,
          output: exported?.folder,
          files: exported?.files,
          flops,
          calls,
          checklist,
          verification,
        },
        () => [
          `${printable(pipeline.name)}, for ${roundLabel(design.round)}`,
          checklistText(checklist),
          exported
            ? `Wrote ${exported.folder}:\n${table(
                ['', '>'],
                exported.files.map(({ name, bytes }) => [`  ${name}`, formatBytes(bytes)]),
              )}`
            : '',
          verification ? verificationText(verification) : '',
          exported && verification?.passed !== false
            ? `In that folder:\n${submissionCommands(design.round)
                .map(({ command }) => `  ${command}`)
                .join('\n')}`
            : '',
        ],
      )
      if (checklist.some(({ state }) => state === 'fail'))
        throw new UserError('This design would fail on the grader.')
      if (verification?.passed === false)
        throw new UserError('The official harness does not agree. Do not submit this archive.')
    })
}
