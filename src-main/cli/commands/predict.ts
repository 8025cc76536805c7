import type { Command } from 'commander'
import type { BackendChoice } from '#shared/api/runs'
import { mean } from '#shared/contest/statistics'
import { formatInteger, formatNumber } from '#shared/format'
import { addBackendOption, addSuiteOptions, suiteOf } from '../options'
import { print, table, type JsonOption } from '../output'
import { addPipelineArgument, loadPipeline, type PipelineOptions } from '../pipeline'
import { withEngine } from '../session'

interface Options extends PipelineOptions, JsonOption {
  backend: BackendChoice
}

export default function define(command: Command): void {
  addBackendOption(addSuiteOptions(addPipelineArgument(command)))
    .description("a pipeline's predicted means, with no truth and nothing stored")
    .action(async (source: string, options: Options) => {
      const { backend, overLimit, mlps } = await withEngine(async (session) => {
        const { pipeline, round } = await loadPipeline(session, source, options)
        const suite = suiteOf({ ...options, ...round })
        return session.finish(session.call('startPredict', { pipeline, suite, backend: options.backend }))
      })
      if (overLimit) console.error(`warning: the harness would use zeros instead, as ${overLimit}.`)
      const result = {
        backend,
        mlps: mlps.map(({ name, seed, flops, error, means }) => ({
          mlp_name: name,
          seed,
          flops_used: flops,
          error: error ?? undefined,
          means,
        })),
      }
      print(options, result, () => [
        table(
          ['MLP', '>FLOPs', '>mean of last layer', 'its first neurons'],
          result.mlps.map(({ mlp_name, flops_used, means, error }) => [
            mlp_name,
            formatInteger(flops_used),
            formatNumber(means && mean(means.at(-1)!)),
            error ??
              means!
                .at(-1)!
                .slice(0, 4)
                .map((value) => formatNumber(value))
                .join(' '),
          ]),
        ),
        `Computed on the ${result.backend} back end. --json gives every layer.`,
      ])
    })
}
