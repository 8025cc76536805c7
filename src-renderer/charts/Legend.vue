<script setup lang="ts">
import { computed } from 'vue'
import { useFocus } from '../stores/focus'
import { useTheme } from '../stores/theme'
import { legendOf, type Figure } from './figure'
import { colourOf } from './palette'
import Swatch from './Swatch.vue'

const { figure } = defineProps<{ figure: Figure }>()
const [focus, theme] = [useFocus(), useTheme()]
const entries = computed(() => legendOf(figure))
const ramp = computed(() => figure.ramp?.inks.map((ink) => colourOf(ink, theme.resolved)))
</script>

<template>
  <ul v-if="entries.length || ramp" class="legend muted" aria-label="Legend">
    <li
      v-for="mark in entries"
      :key="`${mark.runId} ${mark.legend}`"
      :class="{ lit: mark.runId === focus.hoveredRunId }"
      @pointerenter="focus.hoveredRunId = mark.runId ?? null"
      @pointerleave="focus.hoveredRunId = null"
    >
      <Swatch :mark="mark" />
      <span class="truncate">{{ mark.legend }}</span>
    </li>
    <li v-if="figure.ramp" class="number">
      {{ figure.ramp.from }}
      <span class="ramp" :style="{ background: `linear-gradient(to right, ${ramp})` }" />
      {{ figure.ramp.to }}
    </li>
  </ul>
</template>

<style scoped>
.legend {
  display: flex;
  flex: none;
  flex-wrap: wrap;
  justify-content: center;
  gap: 1px 14px;
  padding: 0 12px;
  font-size: 11px;
}

li {
  display: flex;
  align-items: center;
  gap: 5px;
  max-width: 280px;
  cursor: default;
}

.lit {
  color: var(--text);
  text-decoration: underline;
}

.ramp {
  width: 120px;
  height: 8px;
  border-radius: 2px;
}
</style>
