<!-- A chart on a card, or else why there is none yet. `stale` fades a chart that is about to be replaced. -->
<script setup lang="ts">
import Chart from './Chart.vue'
import type { Figure, Source } from './figure'

defineProps<{
  figure: Figure | null
  source?: Source
  title?: string
  message?: string | null
  stale?: boolean
}>()
defineEmits<{ openRun: [id: number] }>()
</script>

<template>
  <div class="card" :class="{ stale }">
    <Chart v-if="figure" :figure="figure" :source="source" captioned @open-run="$emit('openRun', $event)">
      <template #actions><slot name="actions" /></template>
    </Chart>
    <template v-else>
      <h2>{{ title }}</h2>
      <p class="muted" role="status">{{ message ?? 'Working it out…' }}</p>
    </template>
  </div>
</template>

<style scoped>
.card {
  display: flex;
  flex-direction: column;
  min-width: 0;
  border: 1px solid var(--border);
  border-radius: var(--radius-large);
  background: var(--surface);

  > h2 {
    padding: 10px 14px;
  }

  > p {
    max-width: 420px;
    margin: auto;
    padding: 0 24px 32px;
    text-align: center;
  }
}

/* It would be saved under the name of the chart that is on its way. */
.stale :deep(.save) {
  visibility: hidden;
}

.stale :deep(.plot) {
  opacity: 0.4;
  transition: opacity var(--quick) 300ms;
}
</style>
