import type { Command } from 'commander'
import { roundLabel } from '#shared/contest/suite'
import { UserError } from '#shared/errors'
import { formatBytes, formatCount, formatInteger, formatSeconds } from '#shared/format'
import { hasPython } from '#shared/pipeline/python'
import { addHarnessOption, agreesToInstall, offerHarness, type HarnessOptions } from '../harness'
import { addSuiteOptions, suiteOf } from '../options'
import { facts, print, type JsonOption } from '../output'
import { addPipelineArgument, loadPipeline, type PipelineOptions } from '../pipeline'
import { findingsText } from '../python-output'
import { withEngine } from '../session'

export default function define(command: Command): void {
  addHarnessOption(addSuiteOptions(addPipelineArgument(command)))
    .description('would the grader fail it? Rehearse a Python estimator, or an export, as the grader runs it')
    .action(async (source: string, options: PipelineOptions & HarnessOptions & JsonOption) => {
      const { round, passed, findings, measured } = await withEngine(async (session) => {
        const { pipeline, round } = await loadPipeline(session, source, options)
        if (!hasPython(pipeline)) await offerHarness(session, options)
        const install = await agreesToInstall(
          options,
          () => session.call('hasGrader', {}),
          "This needs flopscope's client and server.",
        )
        return session.finish(
          session.call('startRehearse', { pipeline, suite: suiteOf({ ...options, ...round }), install }),
        )
      })
      const { flops, calls, setupSeconds, unmeteredSeconds, largestArrayBytes, peakBytes } = measured
      const json = {
        ...{ passed, findings, flops, calls, round: round.name },
        setup_time_s: setupSeconds,
        residual_wall_time_s: unmeteredSeconds,
        largest_array_bytes: largestArrayBytes,
        peak_memory_bytes: peakBytes,
      }
      print(options, json, () => [
        facts([
          [
            'rehearsed in',
            `${roundLabel(round)}, through flopscope's client and server, with float64 weights`,
          ],
          ['FLOPs', formatInteger(flops)],
          ['calls', formatInteger(calls)],
          ['set-up here', formatSeconds(setupSeconds)],
          ['unmetered here', formatSeconds(unmeteredSeconds)],
          ['largest array', formatBytes(largestArrayBytes)],
          ['peak address space', formatBytes(peakBytes)],
        ]),
        findingsText(findings),
        passed
          ? `It passes${findings.length > 0 ? `, with ${formatCount(findings.length, 'warning')}` : ''}.`
          : '',
      ])
      if (!passed) throw new UserError('The grader would fail it.')
    })
}
