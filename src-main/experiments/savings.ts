/** What each block takes off the bill, from one more trace with that block bypassed. */
import type { Saving } from '#shared/api/design'
import type { Round } from '#shared/contest/rounds'
import type { Catalogue } from '#shared/blocks/define'
import { bill, type Bill } from '#shared/meter/bill'
import { compile } from '#shared/pipeline/compile'
import type { Pipeline } from '#shared/pipeline/file'
import { PipelineError, wiringOf } from '#shared/pipeline/validate'
import { designOf } from '../runtime/design'

/** In a larger pipeline, those that pay least themselves are tried. */
const MOST_TRIED = 32

export function savingsOf(pipeline: Pipeline, round: Round, catalogue: Catalogue): Saving[] {
  const whole = designOf(pipeline, round, catalogue).bill

  /** Nothing where the pipeline cannot do without the block. */
  function billWithout(id: string): Bill | undefined {
    const blocks = pipeline.blocks.map((block) => (block.id === id ? { ...block, bypass: true } : block))
    try {
      return bill(compile({ ...pipeline, blocks }, round, catalogue), round)
    } catch (error) {
      if (error instanceof PipelineError) return undefined
      throw error
    }
  }

  const paid = (id: string): number => whole.byBlock.find(({ block }) => block === id)?.effectiveCompute ?? 0
  return wiringOf(pipeline, catalogue)
    .upstream(pipeline.output)
    .sort((a, b) => paid(a.id) - paid(b.id))
    .slice(0, MOST_TRIED)
    .map(({ id }): Saving => {
      const { flops, calls, effectiveCompute } = billWithout(id) ?? whole
      return {
        block: id,
        flops: flops - whole.flops,
        calls: calls - whole.calls,
        effectiveCompute: effectiveCompute - whole.effectiveCompute,
      }
    })
    .filter(({ effectiveCompute }) => effectiveCompute > 0)
    .sort((a, b) => b.effectiveCompute - a.effectiveCompute)
}
