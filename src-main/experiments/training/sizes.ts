/** How a training spends its time: on how fine a truth, and how much on new MLPs against steps on those that it has. */
import type { Member } from '#shared/contest/member'
import { mean } from '#shared/contest/statistics'
import type { TruthRequest } from '#shared/contest/truth'
import { secondsToBake, truthOf } from '../suites'
import { FIGURES, type Course } from './course'
import { workFor } from './frozen'
import type { Lesson } from './lesson'
import { isFailure } from './tutor'

/** In plain samples: setting up one MLP's bake takes as long as so many, and one takes this share of a forward pass. */
const bake = { setUp: 60_000, passesPerSample: 0.22, least: 20_000 }
/** How often steps should come back to each MLP. */
export const epochs = 12
/** Newton's steps and its curvature take about half as many. */
const visitsIn = ({ request }: Course): number => (request.method === 'newton' ? epochs / 2 : epochs)
/** A time limit lowers the truth's precision before it lowers the count below this. */
const fewestMlps = 24
const pilotMlps = 4

/** What one MLP takes, in plain samples' worth of baking. */
export function costsOf({ program, frozen, stepped }: Lesson): Course['costs'] {
  const weights = program.width ** 2 * program.depth
  const sample = bake.passesPerSample * 2 * weights
  const first =
    workFor(program, [program.output]) + (frozen ? workFor(frozen.design.program, frozen.nodes) : 0)
  const slopes = stepped.map((path) => program.results[path])
  // Reading the weights is much of a cheap step.
  const step = workFor(program, slopes) + 400 * weights
  return { once: bake.setUp + first / sample, step: step / sample }
}

/** Whether least squares leaves nothing for steps to do. */
export function isSolved({ tutor: { lesson } }: Course): boolean {
  const { stepped, regressions, loss } = lesson
  return loss === 'new-errors' && stepped.every((path) => regressions.some((tally) => tally.path === path))
}

/** The share of the time that goes to new MLPs. */
export function gatheringShare(course: Course): number {
  if (isSolved(course)) return 1
  const { once, step } = course.costs
  const gathering = once + (course.standing.truth!.samples ?? 0)
  return Math.min(0.85, Math.max(0.25, gathering / (gathering + visitsIn(course) * step)))
}

/** In bakes like the training's, what scoring two pipelines on one MLP with this truth takes. */
export function testCost(course: Course, samples: number): number {
  const { once } = course.costs
  return (2 * once + samples) / (once + (course.standing.truth!.samples ?? 0))
}

/** 1, 2 or 5 times a power of ten, so that a later training finds the truth that it wants already there. */
function rounded(samples: number): number {
  const power = 10 ** Math.floor(Math.log10(samples))
  return power * [1, 2, 5, 10][[1.4, 3.2, 7, 11].findIndex((limit) => samples / power < limit)]
}

/** The most that lets enough MLPs be baked in the time. */
async function affordable(
  { services, request, secondsAllowed, watcher }: Course,
  members: readonly Member[],
  samples: number,
): Promise<number> {
  if (secondsAllowed === Infinity || samples <= bake.least) return samples
  const conditions = { ...request, truth: { ...request.truth, samples } }
  const seconds = await secondsToBake(services, members.slice(0, fewestMlps), conditions, watcher.signal)
  return rounded(Math.max(bake.least, samples * Math.min(1, secondsAllowed / 2 / seconds)))
}

/**
 * Noise in the truth does not bias the loss, but it hides the error. An MLP teaches in proportion to
 * 1 / (error + variance / samples) and costs (fixed + samples), which is best at samples = √(fixed × variance / error).
 * The first few MLPs are baked more and more finely until their error shows.
 */
export async function chooseTruth(course: Course, members: readonly Member[]): Promise<TruthRequest> {
  const { services, request, tutor, standing, watcher } = course
  const { truth: asked } = request
  if (asked.kind === 'official' || (asked.samples ?? asked.noiseFloor) || members[0].truth) return asked
  const { once, step } = course.costs
  const fixed = once + (isSolved(course) ? 0 : Math.min(visitsIn(course) * step, 2 * once))
  const pilots = members.slice(0, pilotMlps)
  await tutor.prepare(
    pilots.map(({ mlp }) => mlp),
    watcher,
  )
  for (let samples = bake.least; ;) {
    const truths = await truthOf(services, pilots, { ...request, truth: { ...asked, samples } }, watcher)
    const examples = pilots.map(({ mlp }, place) => ({
      mlp,
      place,
      truth: Float32Array.from(truths[place].means),
    }))
    const errors = (await tutor.run(examples, standing.start, FIGURES)).flatMap((results, at) => {
      const floor = truths[at].noiseFloors.at(-1)!
      return isFailure(results) ? [] : Math.max(results.lastLayer[0] - floor, floor / 4)
    })
    const variance = mean(truths.map(({ variances }) => variances!.at(-1)!))
    const best = Math.sqrt((fixed * variance) / mean(errors)) || samples
    const next = await affordable(course, members, rounded(Math.min(best, 10 * samples)))
    if (next <= samples) return { ...asked, samples }
    samples = next
  }
}
