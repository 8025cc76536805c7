/** A pipeline made ready for one round: traced, billed and hashed. */
import { LRUCache } from 'lru-cache'
import type { Check } from '#shared/api/design'
import type { Program } from '#shared/array/program'
import type { Catalogue } from '#shared/blocks/define'
import type { Round } from '#shared/contest/rounds'
import { bill, type Bill } from '#shared/meter/bill'
import { compile } from '#shared/pipeline/compile'
import type { Pipeline } from '#shared/pipeline/file'
import { PipelineError, problemsOf } from '#shared/pipeline/validate'
import { hashNodes, type NodeHashes } from './evaluation/hashes'

interface Traced {
  program: Program
  bill: Bill
  hashes: NodeHashes
  /** Equal for pipelines that compute the same thing. */
  fingerprint: string
  random: boolean
}

export interface Design extends Traced {
  pipeline: Pipeline
  round: Round
}

/** An edit is checked, then rescored, then inspected: one trace serves all three. */
const recent = new LRUCache<string, { catalogue: Catalogue; traced: Traced }>({ max: 8 })

function traceAfresh(pipeline: Pipeline, round: Round, catalogue: Catalogue): Traced {
  const program = compile(pipeline, round, catalogue)
  const hashes = hashNodes(program)
  const [fingerprint, random] = [hashes.digests[program.output], hashes.random[program.output]]
  return { program, bill: bill(program, round), hashes, fingerprint, random }
}

export function designOf(pipeline: Pipeline, round: Round, catalogue: Catalogue): Design {
  const key = JSON.stringify([round, pipeline.output, pipeline.blocks.map(({ position, ...block }) => block)])
  if (recent.get(key)?.catalogue !== catalogue)
    recent.set(key, { catalogue, traced: traceAfresh(pipeline, round, catalogue) })
  return { ...recent.get(key)!.traced, pipeline, round }
}

export function check(pipeline: Pipeline, round: Round, catalogue: Catalogue): Check {
  const problems = problemsOf(pipeline, catalogue)
  const stopped = { round, problems, bill: null, random: false, fingerprint: null }
  if (problems.some(({ harmless }) => !harmless)) return stopped
  try {
    const { bill, random, fingerprint } = designOf(pipeline, round, catalogue)
    return { round, problems, bill, random, fingerprint }
  } catch (error) {
    if (!(error instanceof PipelineError)) throw error
    return { ...stopped, problems: [error.problem, ...problems] }
  }
}
