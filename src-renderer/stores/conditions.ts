import { defineStore } from 'pinia'
import { computed } from 'vue'
import { conditionsSchema, type Conditions } from '#shared/api/runs'
import { resolveRound } from '#shared/contest/rounds'
import { defaultMlps, type RoundChoice, type Suite } from '#shared/contest/suite'
import { useSetting } from './settings'

const suiteFor = (round: RoundChoice): Suite => ({ round, mlps: defaultMlps(round) })

/** How pipelines are scored: the round, the MLPs, the truth, the repeats and the back end. */
export const useConditions = defineStore('conditions', () => {
  const stored = useSetting('conditions', conditionsSchema.parse({ suite: suiteFor({ round: 'phase1' }) }))
  /** Spread it into a request. Equal conditions give equal JSON. */
  const current = computed(() => conditionsSchema.parse(stored.value))
  const round = computed(() => resolveRound(current.value.suite.round))

  function set(change: Partial<Conditions>): void {
    const next = conditionsSchema.parse({ ...current.value, ...change })
    const { width, depth } = resolveRound(next.suite.round)
    // A dataset would otherwise set a shape of its own, and the meter would be showing another round's bill.
    if (next.suite.mlps.kind === 'dataset') next.suite.round = { ...next.suite.round, width, depth }
    stored.value = next
  }

  /** Sets shape, budget and time rules together. A new shape brings the MLPs whose truth is at hand. */
  function chooseRound(choice: RoundChoice): void {
    const { width, depth } = resolveRound(choice)
    const isSameShape = width === round.value.width && depth === round.value.depth
    set({
      suite: isSameShape ? { round: choice, mlps: current.value.suite.mlps } : suiteFor(choice),
      firstDraw: 0,
    })
  }

  return { current, round, set, chooseRound }
})
