import { defineStore } from 'pinia'
import { computed } from 'vue'
import { conditionsSchema, type Conditions } from '#shared/api/runs'
import { resolveRound } from '#shared/contest/rounds'
import { defaultMlps, isFromFiles, roundLabel, type RoundChoice, type Suite } from '#shared/contest/suite'
import { mlpCount, roundTitle } from '../frame/labels'
import { useSetting } from './settings'
import { toast } from './toasts'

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
    // A file would otherwise set a shape of its own, and the meter would be showing another round's bill.
    if (isFromFiles(next.suite.mlps)) next.suite.round = { ...next.suite.round, width, depth }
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

  /** Changes a width, depth or budget. The time rules stay, and so do MLPs that the user chose. */
  function resize(change: RoundChoice): void {
    const { round: before, mlps } = current.value.suite
    const after = { ...before, ...change }
    const count = mlpCount(mlps)
    const isDefault = isFromFiles(mlps) || JSON.stringify(mlps) === JSON.stringify(defaultMlps(before, count))
    const isReshaped = change.width !== undefined || change.depth !== undefined
    set({ suite: { round: after, mlps: isDefault && isReshaped ? defaultMlps(after, count) : mlps } })
  }

  /** Moves to the round that a pipeline was made for, and offers the way back. */
  function follow(choice: RoundChoice | undefined, name: string): void {
    if (!choice) return
    const [from, to] = [round.value, resolveRound(choice)].map((each) => roundTitle(roundLabel(each)))
    if (from === to) return
    const { suite, firstDraw } = current.value
    chooseRound(choice)
    const action = { title: `Back to ${from}`, run: () => set({ suite, firstDraw }) }
    toast(`The round is now ${to}, which ${name} was made for.`, { action })
  }

  return { current, round, set, chooseRound, resize, follow }
})
