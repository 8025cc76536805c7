/** What a design's Python estimators add to its score: each MLP's own bill, and what a reader should know. */
import { limitFailure, type Attempt } from '#shared/contest/mlp-score'
import type { MlpScore, Notice } from '#shared/contest/score-types'
import { mean, sum } from '#shared/contest/statistics'
import { formatSeconds } from '#shared/format'
import type { Spent } from '#shared/meter/measured'
import { billOn, type Design } from '../../runtime/design'
import { seedOf } from '../../runtime/evaluation/plan'
import { drawsOf, type Outcome, type Readings } from '../../runtime/evaluation/predict'
import { pythonIn, type Reading } from '../../runtime/python/estimator'
import type { Trial } from '../scoring'

export class PythonTally {
  isRandom = false
  private readonly strays = new Set<string>()

  constructor(private readonly design: Design) {}

  /** An MLP fails if the bill of any of its draws breaks a limit. */
  add(outcome: Outcome, readings: Readings): Pick<Attempt, 'bill' | 'outcome'> & Pick<MlpScore, 'python'> {
    const { design } = this
    const all = readings.flat()
    if (all.length === 0) return { bill: design.tracedBill, outcome }
    this.isRandom ||= all.some(({ random }) => random)
    for (const { strays } of all) for (const path of Object.keys(strays)) this.strays.add(path)
    const bill = billOn(design, readings)
    const breach = readings.map((draw) => limitFailure(billOn(design, [draw]), design.round)).find(Boolean)
    const spent = readings[0].map((_, at): Spent => {
      const over = (key: keyof Spent): number => mean(readings.map((draw) => draw[at][key]))
      return { flops: over('flops'), calls: over('calls'), outsideSeconds: over('outsideSeconds') }
    })
    const measuredSeconds = sum(all.map(({ seconds }) => seconds.unmetered)) / readings.length
    return {
      bill,
      outcome: Array.isArray(outcome) ? (breach ?? outcome) : outcome,
      python: { spent, measuredSeconds, estimatedSeconds: bill.unmeteredSeconds },
    }
  }

  notices(mlps: readonly MlpScore[]): Notice[] {
    const all = mlps.flatMap(({ python, failure }) => (python && failure?.reason !== 'error' ? python : []))
    if (all.length === 0) return []
    const { residualLimitSeconds: cap } = this.design.round
    const most = (read: (one: (typeof all)[number]) => number): number =>
      all.reduce((largest, one) => Math.max(largest, read(one)), 0)
    const here = most(({ measuredSeconds }) => measuredSeconds)
    const there = most(({ estimatedSeconds }) => estimatedSeconds)
    const outside = most(({ spent }) => sum(spent.map(({ outsideSeconds }) => outsideSeconds)))
    const [stray] = this.strays
    const messages = [
      `Unmetered time is up to ${formatSeconds(here)} as measured here, and ${formatSeconds(there)} as estimated for the grader.`,
      outside > 0 &&
        `Of the estimate, ${formatSeconds(outside)} is work outside flopscope, at this machine's speed.${cap === null ? ' This round bills it.' : ''}`,
      cap !== null &&
        (there > cap
          ? `The limit is ${cap} s, so the grader would likely fail MLPs that are scored here.`
          : here > cap && `Only here is it over the limit of ${cap} s, so no MLP fails for it.`),
      stray &&
        `It also read ${stray}${this.strays.size > 1 ? ` and ${this.strays.size - 1} more` : ''}, which the run does not keep. Name a folder that holds all that it needs.`,
    ]
    return [{ kind: 'python', message: messages.filter(Boolean).join(' ') }]
  }
}

/** By key, first draws first. */
export function* readingsOf(
  { evaluator, members, conditions }: Trial,
  design: Design,
): Generator<[string, Reading]> {
  const given = new Set<string>()
  for (const { supplier } of pythonIn(design.program))
    for (const draw of drawsOf(conditions))
      for (const { mlp } of members) {
        const found = evaluator.python.find(supplier, mlp, seedOf({ design, mlp, draw }))
        if (found && !given.has(found.key) && given.add(found.key)) yield [found.key, found.reading]
      }
}
