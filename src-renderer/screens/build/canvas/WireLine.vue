<script setup lang="ts">
import { computed } from 'vue'
import { portColour } from '../../../components/blocks'
import { wirePath, type Point } from '../../../editing/graph'
import { useCanvas } from '../../../stores/canvas'

const props = defineProps<{ id: string; from: Point; to: Point }>()
const canvas = useCanvas()

const path = computed(() => wirePath(props.from, props.to))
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
