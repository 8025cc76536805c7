/** A pipeline made ready for one round: traced, billed and hashed. */
import { LRUCache } from 'lru-cache'
import type { Check } from '#shared/api/design'
import type { Program } from '#shared/array/program'
import type { Catalogue } from '#shared/blocks/define'
import { limitFailure } from '#shared/contest/mlp-score'
import type { Round } from '#shared/contest/rounds'
import { formatPercent } from '#shared/format'
import { bill, heaviest, tracedBill, unmeasuredIn, withMeasured, type Bill } from '#shared/meter/bill'
import type { Levers } from '#shared/meter/checklist'
import type { Spent } from '#shared/meter/measured'
import { compile } from '#shared/pipeline/compile'
import type { Pipeline } from '#shared/pipeline/file'
import { leversOf } from '#shared/pipeline/levers'
import { PipelineError, problemsOf, wiringOf, type Problem } from '#shared/pipeline/validate'
import { fingerprintOf, hashNodes, type NodeHashes } from './evaluation/hashes'
import { pythonIn } from './python/estimator'

interface Traced {
  program: Program
  /** Without what its Python estimators spend. */
  tracedBill: Bill
  hashes: NodeHashes
  /** Equal for pipelines that compute the same thing. */
  fingerprint: string
  random: boolean
  levers: Levers
}

export interface Design extends Traced {
  pipeline: Pipeline
  round: Round
  bill: Bill
}

/** An edit is checked, then rescored, then inspected: one trace serves all three. */
const recent = new LRUCache<string, { catalogue: Catalogue; traced: Traced }>({ max: 8 })

function traceAfresh(pipeline: Pipeline, round: Round, catalogue: Catalogue): Traced {
  const program = compile(pipeline, round, catalogue)
  const hashes = hashNodes(program)
  const [fingerprint, random] = [fingerprintOf(program, hashes), hashes.random[program.output]]
  const levers = leversOf(wiringOf(pipeline, catalogue), pipeline.output)
  return { program, tracedBill: tracedBill(program, round), hashes, fingerprint, random, levers }
}

export function designOf(pipeline: Pipeline, round: Round, catalogue: Catalogue): Design {
  const key = JSON.stringify([round, pipeline.output, pipeline.blocks.map(({ position, ...block }) => block)])
  if (recent.get(key)?.catalogue !== catalogue)
    recent.set(key, { catalogue, traced: traceAfresh(pipeline, round, catalogue) })
  const { traced } = recent.get(key)!
  return { ...traced, pipeline, round, bill: bill(traced.program, round, traced.tracedBill) }
}

/** Its bill on some MLPs, given by MLP what each of its Python estimators spent. */
export function billOn({ program, round, tracedBill }: Design, spent: readonly (readonly Spent[])[]): Bill {
  const parts = pythonIn(program).map(({ block }, at) => ({ block, spent: spent.map((each) => each[at]) }))
  return withMeasured(tracedBill, round, parts)
}

export function refuseUnmeasured(bill: Bill): void {
  const block = unmeasuredIn(bill)
  if (block)
    throw new PipelineError({ block, message: 'Its bill is not known until it has been measured or run.' })
}

/** It is pinned on the parameter that would mend it. */
function limitProblems({ bill, round, levers }: Design): Problem[] {
  const failure = limitFailure(bill, round)
  if (!failure) return []
  const isCalls = failure.reason === 'residual_wall_time_exhausted'
  const payer = heaviest(bill, isCalls ? 'calls' : 'effectiveCompute')
  const lever = isCalls ? undefined : levers.sizing(payer)
  const cause = isCalls
    ? `Too many calls: ${failure.message}`
    : `The pipeline takes ${formatPercent(bill.utilization)} of the budget`
  const remedy = lever
    ? `Lower ${lever.title}, or press Fit to budget.`
    : 'This block takes the most, and the Cost tab shows where.'
  const message = `${cause}, so the grader would zero its predictions. ${remedy}`
  return [
    { block: lever?.block ?? payer, parameter: lever?.parameter, message, harmless: true, overLimit: true },
  ]
}

export function check(pipeline: Pipeline, round: Round, catalogue: Catalogue): Check {
  const problems = problemsOf(pipeline, catalogue)
  const stopped = { round, problems, bill: null, random: false, fingerprint: null }
  if (problems.some(({ harmless }) => !harmless)) return stopped
  try {
    const design = designOf(pipeline, round, catalogue)
    const { random, fingerprint } = design
    const python = pythonIn(design.program).flatMap(({ block, supplier }): Problem[] => {
      const [refusal, failure] = [supplier.refusal(), supplier.failure()]
      if (refusal) return [{ block, message: refusal }]
      return failure
        ? [{ block, message: `When it last ran, ${failure.message}.`, harmless: true, overLimit: true }]
        : []
    })
    const bill = unmeasuredIn(design.bill) ? null : design.bill
    return { round, problems: [...python, ...limitProblems(design), ...problems], bill, random, fingerprint }
  } catch (error) {
    if (!(error instanceof PipelineError)) throw error
    return { ...stopped, problems: [error.problem, ...problems] }
  }
}
