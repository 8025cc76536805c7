/** A suite names the MLPs to score on, and the round whose rules apply. */
import { z } from 'zod'
import { formatNumber } from '../format'
import { miniSeeds } from './mini'
import { resolveRound, roundNames, rounds, type Round } from './rounds'
import { layouts, maxMlpsInSuite } from './seeds'

export const suiteLimits = { mlps: maxMlpsInSuite, repeats: 1_000 }

export const roundChoiceSchema = z.object({
  round: z.enum(roundNames).optional(),
  width: z.number().optional(),
  depth: z.number().optional(),
  flopBudget: z.number().optional(),
})
/** The argument of `resolveRound`. */
export type RoundChoice = z.output<typeof roundChoiceSchema>

const seedText = z.string().max(100)
const count = z
  .int('the number of MLPs must be a whole number')
  .min(1, 'a suite needs at least one MLP')
  .max(suiteLimits.mlps, `a suite holds at most ${suiteLimits.mlps} MLPs`)

/** An .npz or .safetensors file. `layout` is needed where its arrays' names do not show one, and overrides them. */
export const weightsFileSchema = z.object({
  path: z.string().min(1, 'give a file').max(4096),
  layout: z.enum(layouts).optional(),
})
export type WeightsFile = z.output<typeof weightsFileSchema>

const skip = z.int().min(0).max(suiteLimits.mlps).optional()

export const mlpChoiceSchema = z.discriminatedUnion('kind', [
  /** The MLPs of `whest run --seed S --n-mlps N`, after leaving out the first `skip`. */
  z.object({
    kind: z.literal('seed'),
    seed: seedText,
    count,
    skip,
  }),
  /** One MLP for each root seed, as a dataset's rows are made. */
  z.object({
    kind: z.literal('list'),
    seeds: z
      .array(seedText)
      .min(1, 'a suite needs at least one MLP')
      .max(suiteLimits.mlps, `a suite holds at most ${suiteLimits.mlps} MLPs`),
  }),
  /** The first rows of a dataset (a folder or an hf:// address), or all of them. */
  z.object({
    kind: z.literal('dataset'),
    source: z.string().max(4096),
    split: z.string().max(100).optional(),
    count: count.optional(),
  }),
  /** The user's own networks: the first of those in some files, or all of them, after leaving out the first `skip`. */
  z.object({
    kind: z.literal('weights'),
    files: z.array(weightsFileSchema).min(1, 'give a file').max(suiteLimits.mlps),
    count: count.optional(),
    skip,
  }),
])
export type MlpChoice = z.output<typeof mlpChoiceSchema>

/** Files hold a fixed number of MLPs, and set their shape. */
export function isFromFiles(mlps: MlpChoice): mlps is Extract<MlpChoice, { kind: 'dataset' | 'weights' }> {
  return mlps.kind === 'dataset' || mlps.kind === 'weights'
}

export const suiteSchema = z.object({ round: roundChoiceSchema, mlps: mlpChoiceSchema })
export type Suite = z.output<typeof suiteSchema>

export const defaultSeed = '42'

/** The MLPs whose truth ships with the product: Phase 2's official `mini` rows, and elsewhere those of seed 42. */
export function defaultMlps(choice: RoundChoice, count = 3): MlpChoice {
  const { width, depth } = resolveRound(choice)
  return width === rounds.phase2.width && depth === rounds.phase2.depth && count <= miniSeeds.length
    ? { kind: 'list', seeds: miniSeeds.slice(0, count) }
    : { kind: 'seed', seed: defaultSeed, count }
}

export function firstMlpOf({ round, mlps }: Suite): Suite {
  return {
    round,
    mlps: mlps.kind === 'list' ? { ...mlps, seeds: mlps.seeds.slice(0, 1) } : { ...mlps, count: 1 },
  }
}

export function describeMlps(mlps: MlpChoice): string {
  const from = ({ skip }: { skip?: number }): string => (skip ? ` from MLP ${skip + 1}` : '')
  switch (mlps.kind) {
    case 'seed':
      return `seed ${mlps.seed}${from(mlps)}`
    case 'list':
      if (mlps.seeds.every((seed) => miniSeeds.includes(seed))) return 'mini'
      return mlps.seeds.length === 1 ? `MLP seed ${mlps.seeds[0]}` : `MLP seeds ${mlps.seeds[0]}, …`
    case 'dataset':
      return mlps.split ? `${mlps.source} (${mlps.split})` : mlps.source
    case 'weights':
      return `${mlps.files[0].path.split(/[\\/]/).at(-1)}${mlps.files.length > 1 ? ', …' : ''}${from(mlps)}`
  }
}

/** Equal exactly when scores can be ranked together. */
export function roundLabel({ name, width, depth, flopBudget, lambdaFlopsPerSecond }: Round): string {
  if (name !== 'custom') return name
  const alike = Object.values(rounds).find(
    (round) => round.flopBudget === flopBudget && round.lambdaFlopsPerSecond === lambdaFlopsPerSecond,
  )
  const budget = `B ${formatNumber(flopBudget, 16)}${lambdaFlopsPerSecond > 0 ? ', time billed' : ''}`
  return `${width}×${depth}, ${alike ? `${alike.name} rules` : budget}`
}
