/** Undo, as an immutable list with a cursor. */
import { clamp } from '@vueuse/core'

export interface History<State> {
  states: readonly State[]
  at: number
  /** The gesture that made the current state, if it is still going on. */
  gesture?: string
}

const MOST_STATES = 1000

export function startHistory<State>(state: State): History<State> {
  return { states: [state], at: 0 }
}

export function present<State>({ states, at }: History<State>): State {
  return states[at]
}

/** Successive edits of one gesture, such as the drag of a slider, make one step. */
export function record<State>(history: History<State>, state: State, gesture?: string): History<State> {
  if (JSON.stringify(state) === JSON.stringify(present(history))) return history
  const continues = gesture !== undefined && gesture === history.gesture
  const states = [...history.states.slice(0, history.at + (continues ? 0 : 1)), state].slice(-MOST_STATES)
  return { states, at: states.length - 1, gesture }
}

/** -1 undoes, 1 redoes, and 0 only ends the gesture. */
export function travel<State>({ states, at }: History<State>, steps: number): History<State> {
  return { states, at: clamp(at + steps, 0, states.length - 1) }
}
