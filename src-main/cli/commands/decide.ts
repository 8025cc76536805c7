import type { Command } from 'commander'
import { decideRequestSchema } from '#shared/api/experiments'
import { parseOrExplain } from '#shared/explain'
import { formatFactor, formatInterval, formatScientific, formatSeconds } from '#shared/format'
import { addConditionOptions, conditionsOf, type ConditionOptions } from '../conditions'
import { collect, numberArgument } from '../options'
import { print, printable, table } from '../output'
import { pairingJson } from '../pairing-output'
import { loadPipeline, type PipelineOptions } from '../pipeline'
import { withEngine } from '../session'

export default function define(command: Command): void {
  addConditionOptions(command)
    .description('run two pipelines until one is clearly ahead, adding MLPs, repeats or truth')
    .argument('<baseline>', "a preset's name, a pipeline file, or run:ID")
    .argument('[challenger]', 'another; by default the baseline, with --set')
    .option('--set <block.parameter=value>', 'change a parameter of the challenger; may be repeated', collect)
    .option('--arrays <file>', "load the challenger's array parameters from an .npz or .safetensors file")
    .option('--seconds <limit>', 'give up after this long', numberArgument, 300)
    .action(
      async (
        baseline: string,
        challenger: string | undefined,
        options: ConditionOptions & PipelineOptions & { seconds: number },
      ) => {
        const { looks, pairing, runIds } = await withEngine(async (session) => {
          const first = await loadPipeline(session, baseline, { ...options, set: [], arrays: undefined })
          const second = await loadPipeline(session, challenger ?? baseline, options)
          const pipelines = { baseline: first.pipeline, challenger: second.pipeline }
          const { round } = first.pipeline.round ? first : second
          const request = parseOrExplain(
            decideRequestSchema,
            { ...conditionsOf({ ...options, ...round }), ...pipelines, seconds: options.seconds },
            'Bad option',
          )
          return session.finish(session.call('startDecide', { ...request, queue: options.queue }))
        })
        const json = {
          ...pairingJson(pairing, runIds!),
          looks: looks.map(({ mlpCount, noiseFloor, ...look }) => ({
            ...look,
            n_mlps: mlpCount,
            noise_floor: noiseFloor,
          })),
        }
        print(options, json, () => [
          table(
            ['added', '>MLPs', '>repeats', '>noise floor', '>time', '>ratio', 'interval'],
            looks.map((look) => [
              look.added,
              String(look.mlpCount),
              String(look.repeats),
              formatScientific(look.noiseFloor),
              formatSeconds(look.seconds),
              formatFactor(look.ratio),
              formatInterval(look.interval, formatFactor),
            ]),
          ),
          `${printable(pairing.verdict)}\nStored as runs ${runIds!.join(' and ')}.`,
        ])
      },
    )
}
