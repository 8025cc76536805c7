/** One training: what it works with, where it stands, and how it measures itself. */
import type { Look, TrainRequest, Training } from '#shared/api/training'
import type { Failure } from '#shared/contest/score-types'
import { mean } from '#shared/contest/statistics'
import type { TruthRequest } from '#shared/contest/truth'
import { UserError } from '#shared/errors'
import type { Watcher } from '../../runtime/jobs'
import type { Services } from '../../runtime/services'
import type { Bench } from '../runs'
import type { Group } from './optimiser'
import type { Trained, Values } from './parameters'
import type { Caution, Equations } from './regression'
import { isFailure, type Example, type Results, type Tutor } from './tutor'

/** One MLP, with its figures before any training. `loss` and `lastLayer` include the truth's noise. */
export interface Pupil extends Example {
  loss: number
  lastLayer: number
  /** The truth's noise in the last layer. */
  noiseFloor: number
}

export interface Descent {
  values: Values
  /** Of the last tenth of the steps or so. It is what validation sees. */
  average: Values
  groups: Group[]
  step: number
  /** The step at which the groups were made, and the clock at the first step. */
  firstStep: number
  startedAt: number
  /** Since the last look: the sum of the batches' losses less those at the start, and how many MLPs that covers. */
  change: number
  seen: number
  lookedAt: number
  looksSinceBest: number
  setbacks: number
  hasEnded: boolean
}

/** Where Newton's method stands. Each slope is half of the loss's, and is missing where its MLP failed. */
export interface Solving {
  step: number
  /** In forward passes. */
  work: number
  startedAt: number
  hasEnded: boolean
  curvature: Float64Array<ArrayBuffer>
  /** How many MLPs are in the curvature, and the next one's slopes of its errors, entry by entry. */
  measured: number
  columns: Float32Array[]
  /** Each MLP's slope in this step, with what it counts for, and their mean in the last. */
  fresh: ({ slope: Float64Array; weight: number } | undefined)[]
  last?: Record<'values' | 'slope', Float64Array>
  ridge: number
  ranking: Training['ranking']
}

/** Plain data, which is all that resuming takes. */
export interface Standing {
  seconds: number
  truth?: TruthRequest
  /** How many of the suite's MLPs have been taken. One on which the pipeline fails is no pupil. */
  taken: number
  pupils: Pupil[]
  /** With their scalings measured. */
  start: Values
  equations: Record<string, { layers: Equations[]; caution: Caution }>
  /** `change` is in the validation loss. */
  best: { values: Values; change: number }
  looks: Look[]
  isGathered: boolean
  descent?: Descent
  solving?: Solving
}

export interface Course {
  services: Services
  request: TrainRequest
  bench: Bench
  tutor: Tutor
  trained: Trained[]
  standing: Standing
  /** What one MLP takes beside its truth, and what one step on it takes, in plain samples' worth of baking. */
  costs: { once: number; step: number }
  /** For gathering and stepping together. */
  secondsAllowed: number
  /** The seconds so far, earlier sittings included. */
  clock(): number
  /** Tells the user, and stores the standing if that is due. The standing must be whole. */
  report(label: string, fraction: number): void
  watcher: Watcher
}

/** Going on would only fail again. */
export class Hopeless extends UserError {}

const validation = { every: 8, most: 64 }

/** By its place in the suite, so that a second training on the same suite keeps the same ones apart. */
export const isForValidation = ({ place }: Pick<Example, 'place'>): boolean =>
  place % validation.every === 1 && place < validation.every * validation.most

/** The draws that scores use come before these. */
export const freshDraw = (turn: number): number => 2 ** 20 + turn

/** An MLP with far more than the usual loss counts for less, so that it cannot undo the others. */
export const weightOf = ({ loss }: Results, usualLoss: number): number =>
  Math.min(1, (2 * usualLoss) / loss[0])

export const FIGURES = ['loss', 'lastLayer']

/** An error below this share of the truth's noise cannot be told from 0, since the noise is known no better. */
const leastResolved = 0.05

const meanOf = (pupils: readonly Pupil[], figure: 'loss' | 'lastLayer' | 'noiseFloor'): number =>
  mean(pupils.map((pupil) => pupil[figure]))

/** The last layer's MSE at the start, without the truth's noise. */
export function lastErrorOf(pupils: readonly Pupil[]): number {
  const floor = meanOf(pupils, 'noiseFloor')
  return Math.max(meanOf(pupils, 'lastLayer') - floor, leastResolved * floor, 1e-37)
}

/** The same for the loss, of which noise is taken to make the same share. */
export const errorOf = (pupils: readonly Pupil[]): number =>
  meanOf(pupils, 'loss') * Math.min(1, lastErrorOf(pupils) / meanOf(pupils, 'lastLayer')) || 1e-37

/** Scores values on the validation MLPs, each at its first draw. `change` is in the loss, and infinite after a failure. */
export async function validate(
  course: Course,
  values: Values,
): Promise<{ change: number; look: Omit<Look, 'step' | 'training'>; failure?: Failure }> {
  const { pupils } = course.standing
  const judges = pupils.filter(isForValidation)
  const outcomes = await course.tutor.run(judges, values, FIGURES)
  const failure = outcomes.find(isFailure)
  const changeIn = (gap: (results: Results, pupil: Pupil) => number): number =>
    failure ? Infinity : mean(judges.map((pupil, at) => gap(outcomes[at] as Results, pupil)))
  const change = changeIn(({ loss }, pupil) => loss[0] - pupil.loss)
  const look = {
    seconds: course.clock(),
    mlps: pupils.length,
    validation: 1 + change / errorOf(judges),
    lastLayer: 1 + changeIn(({ lastLayer }, pupil) => lastLayer[0] - pupil.lastLayer) / lastErrorOf(judges),
  }
  return { change, look, failure }
}
