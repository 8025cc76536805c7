import type { Command } from 'commander'
import type { Exported, Verification } from '#shared/api/interop'
import type { NextSteps } from '#shared/contest/official'
import { UserError } from '#shared/errors'
import { formatBytes, formatCount } from '#shared/format'
import type { CheckItem } from '#shared/meter/checklist'
import { conditionsOf, type ConditionOptions } from '../conditions'
import { addHarnessOption, offerHarness, type HarnessOptions } from '../harness'
import { addBackendOption, addSuiteOptions, addTruthOptions } from '../options'
import { print, printable, table } from '../output'
import { addPipelineArgument, loadPipeline, type PipelineOptions } from '../pipeline'
import { withEngine } from '../session'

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

function filesText({ folder, files }: Exported & { state: 'written' }): string {
  const rows = files.map(({ name, bytes }) => [`  ${name}`, formatBytes(bytes)])
  return `Wrote ${folder}:\n${table(['', '>'], rows)}`
}

function stepsText({ commands, notForSubmission }: NextSteps): string[] {
  return [
    `In that folder:\n${commands.map(({ command }) => `  ${command}`).join('\n')}`,
    notForSubmission ?? '',
  ]
}

export default function define(command: Command): void {
  addHarnessOption(addBackendOption(addTruthOptions(addSuiteOptions(addPipelineArgument(command)))))
    .description(
      'write estimator.py, pipeline.json and submission.tar.gz, unless they would fail on the grader',
    )
    .option('--output <dir>', 'where to write them', 'submission')
    .option('--force', 'overwrite files that have been edited')
    .option('--dry-run', 'show the checklist, with a trial on one MLP, and write nothing')
    .addOption(
      command
        .createOption('--verify', 'run the archive under the official harness, on one MLP by default')
        .conflicts('dryRun'),
    )
    .action(async (source: string, options: Options) => {
      const { dryRun, output, force: overwrite, verify } = options
      const report = await withEngine(async (session) => {
        const { pipeline, round } = await loadPipeline(session, source, options)
        const nMlps = options.nMlps ?? (options.mlpSeeds ? undefined : 1)
        const request = { ...conditionsOf({ ...options, ...round, nMlps }), pipeline, overwrite, verify }
        if (verify) await offerHarness(session, options)
        return session.finish(
          session.call('startExport', { ...request, folder: dryRun ? undefined : output }),
        )
      })
      const { title, round, flops, calls, checklist, exported, verification } = report
      if (exported?.state === 'edited')
        throw new UserError(
          `Nothing was written: ${exported.folder} holds ${exported.edited.join(', ')}, which an export did not leave as it is now. Choose another --output, or add --force to overwrite.`,
        )
      const json = {
        ...{
          title,
          round: round.name,
          output: exported?.folder,
          files: exported?.files,
          flops,
          calls,
          checklist,
        },
        verification: verification ?? undefined,
      }
      print(options, json, () => [
        printable(title),
        checklistText(checklist),
        exported ? filesText(exported) : '',
        verification ? verificationText(verification) : '',
        ...(exported && verification?.passed !== false ? stepsText(report) : []),
      ])
      if (checklist.some(({ state }) => state === 'fail'))
        throw new UserError('This design would fail on the grader.')
      if (verification?.passed === false)
        throw new UserError('The official harness does not agree. Do not submit this archive.')
    })
}
