<!-- A pipeline's graph in miniature. -->
<script setup lang="ts">
import { computed } from 'vue'
import type { Pipeline } from '#shared/pipeline/file'
import { familyColour } from '../components/blocks'
import { cardsOf, firstRow, wiresOf } from '../editing/graph'
import { withPositions } from '../editing/layout'
import { pathOf, routeOf } from '../editing/route'
import { useCatalogue } from '../stores/catalogue'

const LEAST_WIDTH = 1200

const props = defineProps<{ pipeline: Pipeline }>()
const { declaration } = useCatalogue()

const sketch = computed(() => {
  const placed = withPositions(props.pipeline, declaration)
  const cards = cardsOf(placed, declaration).map((card, index) => ({
    id: card.id,
    x: card.position.x + card.width / 2,
    y: card.position.y + firstRow(card),
    colour: familyColour(declaration(placed.blocks[index]?.type)?.family),
    isOutput: index === placed.blocks.length,
  }))
  const byId = new Map(cards.map((card) => [card.id, card]))
  const curves = wiresOf(placed, declaration).map(({ from, to }) =>
    pathOf(routeOf(byId.get(from.block)!, byId.get(to.block)!)),
  )
  const span = (values: number[], least: number): [number, number] => {
    const size = Math.max(least, Math.max(...values) - Math.min(...values) + 160)
    return [(Math.max(...values) + Math.min(...values) - size) / 2, size]
  }
  const [left, width] = span(
    cards.map(({ x }) => x),
    LEAST_WIDTH,
  )
  const [top, height] = span(
    cards.map(({ y }) => y),
    0,
  )
  return { cards, path: curves.join(''), box: `${left} ${top} ${width} ${height}` }
})
</script>

<template>
  <svg :viewBox="sketch.box" aria-hidden="true">
    <path :d="sketch.path" />
    <template v-for="{ id, x, y, colour, isOutput } in sketch.cards" :key="id">
      <circle v-if="isOutput" :cx="x" :cy="y" r="18" :fill="colour" />
      <rect v-else :x="x - 62" :y="y - 32" width="124" height="64" rx="16" :fill="colour" />
    </template>
  </svg>
</template>

<style scoped>
path {
  fill: none;
  stroke: var(--border-strong);
  stroke-width: 1.5;
  vector-effect: non-scaling-stroke;
}
</style>
