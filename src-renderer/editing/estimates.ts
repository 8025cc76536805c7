import type { Pipeline } from '#shared/pipeline/file'
import { Wiring, type Declarations } from '#shared/pipeline/wiring'

/** The blocks whose own estimates lead to the output. */
export function estimateBlocks({ blocks, output }: Pipeline, declaration: Declarations): string[] {
  return new Wiring(blocks, declaration)
    .upstream(output)
    .filter(({ type }) => declaration(type)?.outputs.some((port) => port.type === 'estimate'))
    .map(({ id }) => id)
}
