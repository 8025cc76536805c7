/** The PIPELINE argument: a preset's name, a file or a stored run, with any `--set` applied. */
import type { Command } from 'commander'
import type { ResolvedPipeline } from '#shared/api/local'
import type { Pipeline } from '#shared/pipeline/file'
import type { Declared } from '#shared/pipeline/overrides'
import { hasPython } from '#shared/pipeline/python'
import { offerHarness, type HarnessOptions } from './harness'
import { collect, filedMlpsOf, roundOf, type SuiteOptions } from './options'
import { printable } from './output'
import type { Session } from './session'

export interface PipelineOptions extends SuiteOptions {
  set?: string[]
  arrays?: string
}

export function addPipelineArgument(command: Command): Command {
  return command
    .argument(
      '<pipeline>',
      "a preset's name, a pipeline file, run:ID, or a Python estimator: a .py, a folder or a .tar.gz",
    )
    .option('--set <block.parameter=value>', 'change a parameter; may be repeated', collect)
    .option('--arrays <file>', 'load array parameters by name, from an .npz or .safetensors file')
}

const warned = new Set<string>()

/** Spread its `round` over the command's options before reading a suite from them. */
export async function loadPipeline(
  session: Session,
  source: string | Pipeline,
  options: PipelineOptions & HarnessOptions & { exact?: boolean } = {},
): Promise<ResolvedPipeline> {
  const { set, arrays, exact } = options
  const resolved = await session.call('resolvePipeline', {
    ...{ source, set, arrays, exact, round: roundOf(options) },
    mlps: filedMlpsOf(options),
  })
  for (const warning of resolved.warnings) {
    if (!warned.has(warning)) console.error(`warning: ${printable(warning)}`)
    warned.add(warning)
  }
  if (exact !== false && hasPython(resolved.pipeline)) await offerHarness(session, options)
  return resolved
}

/** For `findParameter`, where an option names one of a pipeline's. */
export async function declaredFor({ call }: Session, pipeline: Pipeline): Promise<Declared> {
  const { blocks } = await call('catalogue', { pipeline })
  return new Map(blocks.map((declaration) => [declaration.type, { declaration }]))
}
