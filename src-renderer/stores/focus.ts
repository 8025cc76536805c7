import { defineStore } from 'pinia'
import { ref } from 'vue'

/** What the user is pointing at, shared by every chart and table. */
export const useFocus = defineStore('focus', () => {
  /** Counted from 1. Null follows the last layer, whatever the depth. */
  const layer = ref<number | null>(null)
  const hoveredRunId = ref<number | null>(null)

  function layerWithin(depth: number): number {
    return Math.min(layer.value ?? depth, depth)
  }

  return { layer, hoveredRunId, layerWithin }
})
