/** The round that a pipeline is for. */
import { roundNames, rounds, type Round } from '../contest/rounds'
import type { RoundChoice } from '../contest/suite'
import type { Pipeline } from './file'

/** Undefined for a pipeline that is for any round. */
export function roundChoiceOf({ round }: Pipeline): RoundChoice | undefined {
  if (typeof round !== 'object') return round && { round }
  const { rules, ...size } = round
  return { round: rules, ...size }
}

export function withRound(pipeline: Pipeline, round: Round): Pipeline {
  const { name, width, depth, flopBudget, memoryLimitBytes } = round
  // No two rounds have the same memory limit, and a custom round keeps that of its rules.
  const rules = roundNames.find((other) => rounds[other].memoryLimitBytes === memoryLimitBytes)!
  const { format, name: title, round: _, ...rest } = pipeline
  return {
    format,
    name: title,
    round: name === 'custom' ? { rules, width, depth, flopBudget } : name,
    ...rest,
  }
}

/** The pipeline's own round stands unless another is named. A width, depth or budget changes that alone. */
export function roundFor(pipeline: Pipeline, asked: RoundChoice): RoundChoice {
  const own = asked.round === undefined ? roundChoiceOf(pipeline) : undefined
  const given = Object.entries(asked).filter(([, value]) => value !== undefined)
  return { ...own, ...Object.fromEntries(given) }
}
