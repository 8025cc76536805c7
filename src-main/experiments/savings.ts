/** What each block takes off the bill. It traces the pipeline once for each, so it is a task: the meter never waits. */
import { z } from 'zod'
import type { Saving } from '#shared/api/design'
import { resolveRound } from '#shared/contest/rounds'
import { roundChoiceSchema } from '#shared/contest/suite'
import { bill, type Bill } from '#shared/meter/bill'
import { compile } from '#shared/pipeline/compile'
import { pipelineSchema, type Pipeline } from '#shared/pipeline/file'
import { PipelineError, wiringOf } from '#shared/pipeline/validate'
import { catalogueFor } from '../own-blocks/recorded'
import { defineTask } from '../runtime/tasks/task'
import { openStore } from '../store/store'

/** In a larger pipeline, those that pay least themselves are tried. */
const MOST_TRIED = 32

export default defineTask({
  input: z.object({ pipeline: pipelineSchema, round: roundChoiceSchema, home: z.string() }),
  run({ pipeline, round: choice, home }): Saving[] {
    const round = resolveRound(choice)
    const store = openStore(home)
    const catalogue = catalogueFor({ home, store }, pipeline)
    store.close()
    const billOf = (design: Pipeline): Bill => bill(compile(design, round, catalogue), round)
    const whole = billOf(pipeline)

    function savingOf(id: string): Saving[] {
      const blocks = pipeline.blocks.map((block) => (block.id === id ? { ...block, bypass: true } : block))
      try {
        const { flops, calls, effectiveCompute } = billOf({ ...pipeline, blocks })
        const saved = effectiveCompute - whole.effectiveCompute
        if (saved <= 0) return []
        return [
          { block: id, flops: flops - whole.flops, calls: calls - whole.calls, effectiveCompute: saved },
        ]
      } catch (error) {
        if (error instanceof PipelineError) return [] // The pipeline cannot do without it.
        throw error
      }
    }

    const paid = (id: string): number =>
      whole.byBlock.find(({ block }) => block === id)?.effectiveCompute ?? 0
    return wiringOf(pipeline, catalogue)
      .upstream(pipeline.output)
      .map(({ id }) => id)
      .sort((a, b) => paid(a) - paid(b))
      .slice(0, MOST_TRIED)
      .flatMap(savingOf)
      .sort((a, b) => b.effectiveCompute - a.effectiveCompute)
  },
})
