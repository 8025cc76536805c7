<script setup lang="ts">
import { computed } from 'vue'
import { portColour } from '../../../components/blocks'
import type { Held } from '../../../editing/connections'
import { portPoint, type Point } from '../../../editing/graph'
import { pathOf, routeOf } from '../../../editing/route'
import { useCanvas } from '../../../stores/canvas'

const { held, loose } = defineProps<{ held: Held; loose: Point }>()
const canvas = useCanvas()

const path = computed(() => {
  const card = canvas.cards.get(held.block)
  const fixed = card ? portPoint(card, held.side, held.port) : loose
  return pathOf(held.side === 'outputs' ? routeOf(fixed, loose) : routeOf(loose, fixed))
})
</script>

<template>
  <path
    :d="path"
    fill="none"
    :stroke="portColour(canvas.rules.typeOf(held, held.side))"
    stroke-width="2"
    stroke-dasharray="6 4"
  />
</template>
