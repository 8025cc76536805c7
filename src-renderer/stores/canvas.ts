import { defineStore } from 'pinia'
import { computed, ref, shallowRef, watch } from 'vue'
import type { Problem } from '#shared/pipeline/validate'
import { splitWire } from '#shared/pipeline/wiring'
import { WireRules, type Held } from '../editing/connections'
import { cardsOf, OUTPUT, wireId, wiresOf, type Card, type Point, type Wire } from '../editing/graph'
import { useCatalogue } from './catalogue'
import { useCheck } from './check'
import { useDocument } from './document'

/** Where block search is open, and the wire that the choice must take. */
export interface BlockSearch {
  /** In the window. */
  pointer: Point
  /** On the canvas. */
  place: Point
  /** The user pointed at this place. */
  isAimed?: boolean
  held?: Held
}

/** Keeps each object that has not changed, and the map itself if none has, so that an edit redraws little. */
function reusing<Value>(
  before: Map<string, Value> | undefined,
  entries: [string, Value][],
): Map<string, Value> {
  const kept = entries.map(([key, value]): [string, Value] => {
    const old = before?.get(key)
    return [key, old && JSON.stringify(old) === JSON.stringify(value) ? old : value]
  })
  const isSame = before?.size === kept.length && kept.every(([key, value]) => before.get(key) === value)
  return isSame ? before : new Map(kept)
}

/** The document as cards and wires, and the state of the gestures on them. */
export const useCanvas = defineStore('canvas', () => {
  const [document, check, { declaration }] = [useDocument(), useCheck(), useCatalogue()]
  const held = shallowRef<Held | null>(null)
  /** The id of the wire that is lifted off its input, or that a dragged block would be spliced into. */
  const liftedWire = ref<string>()
  const spliceWire = ref<string>()
  const selectedWires = shallowRef<string[]>([])
  const search = shallowRef<BlockSearch | null>(null)
  /** The type of the block being dragged from the library. */
  const dragged = ref<string>()

  const cards = computed<Map<string, Card>>((before) =>
    reusing(
      before,
      cardsOf(document.pipeline, declaration).map((card) => [card.id, card]),
    ),
  )
  const wires = computed<Map<string, Wire>>((before) =>
    reusing(
      before,
      wiresOf(document.pipeline, declaration).map((wire) => [wireId(wire), wire]),
    ),
  )
  const rules = computed(() => new WireRules(document.pipeline, declaration))
  /** The blocks that the output is wired from. Null while there is no output. */
  const used = computed(() => {
    const { output } = document.pipeline
    return output ? rules.value.feeding(splitWire(output).block) : null
  })
  const problems = computed<Map<string, Problem[]>>((before) => {
    const byCard = new Map<string, Problem[]>()
    for (const problem of check.problems) {
      const id = problem.block ?? OUTPUT
      byCard.set(id, [...(byCard.get(id) ?? []), problem])
    }
    return reusing(before, [...byCard])
  })
  const charges = computed(() => new Map(check.bill?.byBlock.map((charge) => [charge.block, charge])))

  watch(wires, () => (selectedWires.value = selectedWires.value.filter((id) => wires.value.has(id))))

  return {
    ...{ cards, wires, rules, used, problems, charges },
    ...{ held, liftedWire, spliceWire, selectedWires, search, dragged },
  }
})
