import { z } from 'zod'
import { UserError } from '../errors'

/** The largest network accepted: four times Phase 2's width, and 256 MB of weights. */
const shapeLimits = { width: 4096, depth: 256, weights: 2 ** 26 } as const

function countUpTo(name: string, limit: number): z.ZodNumber {
  const error = `${name} must be a whole number from 1 to ${limit}`
  return z.number({ error }).int({ error }).min(1, { error }).max(limit, { error })
}

export const shapeSchema = z
  .object({ width: countUpTo('width', shapeLimits.width), depth: countUpTo('depth', shapeLimits.depth) })
  .refine(({ width, depth }) => width * width * depth <= shapeLimits.weights, {
    error: `width² × depth must be at most ${shapeLimits.weights}`,
  })
export type Shape = z.infer<typeof shapeSchema>

export const roundNames = ['warmup', 'phase1', 'phase2'] as const
export type RoundName = (typeof roundNames)[number]

export const roundSchema = shapeSchema.safeExtend({
  name: z.enum([...roundNames, 'custom']),
  /** B, the compute allowed for one MLP. */
  flopBudget: countUpTo('the FLOP budget', Number.MAX_SAFE_INTEGER),
  /** λ: what a second outside metered operations adds to the compute C. */
  lambdaFlopsPerSecond: z.number().nonnegative(),
  /** The cap on seconds outside metered operations, where there is one. */
  residualLimitSeconds: z.number().positive().nullable(),
  wallLimitSeconds: z.number().positive(),
  memoryLimitBytes: z.number().positive().nullable(),
  /** The unmetered time that one flopscope call takes on the grader. */
  secondsPerCall: z.number().nonnegative(),
})
export type Round = z.infer<typeof roundSchema>

const secondsPerCall = 11e-6
const billedTime = { lambdaFlopsPerSecond: 1e11, residualLimitSeconds: null, wallLimitSeconds: 60 }
const cappedTime = { lambdaFlopsPerSecond: 0, residualLimitSeconds: 0.4, wallLimitSeconds: 120 }

export const rounds: Record<RoundName, Round> = {
  warmup: {
    name: 'warmup',
    width: 256,
    depth: 8,
    flopBudget: 68e9,
    ...billedTime,
    memoryLimitBytes: null,
    secondsPerCall,
  },
  phase1: {
    name: 'phase1',
    width: 256,
    depth: 32,
    flopBudget: 272e9,
    ...billedTime,
    memoryLimitBytes: 64 * 2 ** 30,
    secondsPerCall,
  },
  phase2: {
    name: 'phase2',
    width: 1024,
    depth: 16,
    flopBudget: 2 ** 41,
    ...cappedTime,
    memoryLimitBytes: 8 * 2 ** 30,
    secondsPerCall,
  },
}

export interface RoundChoice {
  round?: string
  width?: number
  depth?: number
  flopBudget?: number
}

/** The named round (Phase 2 by default). Any other width, depth or budget makes a custom round with its rules. */
export function resolveRound({ round = 'phase2', width, depth, flopBudget }: RoundChoice): Round {
  const base = Object.values(rounds).find(({ name }) => name === round)
  if (!base) throw new UserError(`Unknown round "${round}". Choose ${roundNames.join(', ')}.`)
  const size = {
    width: width ?? base.width,
    depth: depth ?? base.depth,
    flopBudget: flopBudget ?? base.flopBudget,
  }
  if (size.width === base.width && size.depth === base.depth && size.flopBudget === base.flopBudget)
    return base
  const custom = roundSchema.safeParse({ ...base, ...size, name: 'custom' })
  if (!custom.success) throw new UserError(`Bad round: ${custom.error.issues[0].message}.`)
  return custom.data
}

/** What a round's rules hold against its budget and caps. */
export interface Charge {
  /** Exactly what flopscope meters. */
  flops: number
  calls: number
  /** C: the FLOPs plus, where the round bills unmetered time, an estimate of it from the calls. */
  effectiveCompute: number
}
