<script setup lang="ts">
import { computed } from 'vue'
import { portColour } from '../../../components/blocks'
import { portPoint, type End, type Point, type Side } from '../../../editing/graph'
import { pathOf, routeOf } from '../../../editing/route'
import { useCanvas } from '../../../stores/canvas'

/** `source` and `target` are where its two cards are now, which a drag has not yet put in the document. */
const props = defineProps<{ id: string; source: Point; target: Point }>()
const canvas = useCanvas()

const path = computed(() => {
  const wire = canvas.wires.get(props.id)
  if (!wire) return undefined
  const cards = new Map(canvas.cards)
  const endAt = (position: Point, side: Side, { block, port }: End): Point => {
    cards.set(block, { ...cards.get(block)!, position })
    return portPoint(cards.get(block)!, side, port)
  }
  const [from, to] = [endAt(props.source, 'outputs', wire.from), endAt(props.target, 'inputs', wire.to)]
  return pathOf(routeOf(from, to, [...cards.values()]))
})
const colour = computed(() => {
  const wire = canvas.wires.get(props.id)
  return portColour(wire && canvas.rules.typeOf(wire.from, 'outputs'))
})
const state = computed(() =>
  canvas.liftedWire === props.id ? 'lifted' : canvas.spliceWire === props.id ? 'target' : undefined,
)
</script>

<template>
  <g :class="state" :style="{ color: colour }" :data-wire="id">
    <path class="halo" :d="path" />
    <path class="line" :d="path" />
  </g>
</template>

<style scoped>
path {
  fill: none;
  stroke: currentColor;
}

.line {
  stroke-width: 2;
}

.halo {
  stroke-width: 12;
  stroke-opacity: 0;
  pointer-events: stroke;
}

g:hover > .halo {
  stroke-opacity: 0.15;
}

.selected > g > .halo,
.target > .halo {
  stroke-opacity: 0.35;
}

.lifted {
  display: none;
}
</style>
