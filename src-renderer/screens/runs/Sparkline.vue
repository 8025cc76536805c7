<script setup lang="ts">
import { clamp } from '@vueuse/core'
import { computed } from 'vue'

/** log10 of the error at evenly spaced layers. */
const { logs } = defineProps<{ logs: number[]; colour: string }>()

/** The first layer is often exact, and would flatten all the others. */
const MOST_DECADES = 4

const points = computed(() => {
  const high = Math.max(...logs)
  const span = clamp(high - Math.min(...logs), 1, MOST_DECADES)
  return logs
    .map(
      (log, at) => `${(56 * at) / Math.max(1, logs.length - 1)},${1 + 14 * Math.min(1, (high - log) / span)}`,
    )
    .join(' ')
})
</script>

<template>
  <svg width="56" height="16" aria-hidden="true">
    <polyline :points="points" fill="none" :stroke="colour" stroke-width="1.4" stroke-linejoin="round" />
  </svg>
</template>
