<!-- The runs being compared, each with its score on the comparison's basis. The first is the baseline. -->
<script setup lang="ts">
import { Pin, X } from '@lucide/vue'
import { computed } from 'vue'
import type { RunSummary } from '#shared/api/runs'
import { formatInterval, formatPercent } from '#shared/format'
import Quantity from '../../charts/Quantity.vue'
import RunName from '../../charts/RunName.vue'
import Badge from '../../components/Badge.vue'
import Button from '../../components/Button.vue'
import { useFocus } from '../../stores/focus'
import { useRuns } from '../../stores/runs'

/** In the same order. Without them a card has no figures, unless it is alone. */
const { onBasis } = defineProps<{ onBasis?: readonly RunSummary[] }>()
const [runs, focus] = [useRuns(), useFocus()]
const ids = computed(() => runs.compared.map(({ id }) => id))
const hasFigures = computed(() => onBasis || ids.value.length === 1)
const without = (id: number): number[] => ids.value.filter((other) => other !== id)
</script>

<template>
  <ul aria-label="Compared runs">
    <li
      v-for="(run, index) in onBasis ?? runs.compared"
      :key="run.id"
      :class="{ lit: run.id === focus.hoveredRunId }"
    >
      <div class="row top">
        <span class="grow"><RunName :run="run" /></span>
        <Badge v-if="index === 0">Baseline</Badge>
        <Button
          v-else
          variant="ghost"
          small
          :icon="Pin"
          label="Make it the baseline"
          @click="runs.compare([run.id, ...without(run.id)])"
        />
        <Button
          variant="ghost"
          small
          :icon="X"
          label="Remove from the comparison"
          @click="runs.compare(without(run.id))"
        />
      </div>
      <div v-if="hasFigures" class="row figures">
        <Quantity class="score" :value="run.correctedScore" />
        <span v-if="run.interval" class="number small muted" data-tip="95% interval, on these MLPs">{{
          formatInterval(run.interval)
        }}</span>
        <span v-else class="small muted">noise left in</span>
        <span class="number small muted">C/B {{ formatPercent(run.utilization) }}</span>
        <Badge v-if="run.fitted" tone="warning">Fitted on these MLPs</Badge>
        <Badge v-if="runs.compared[index].failedMlps" tone="danger"
          >{{ runs.compared[index].failedMlps }} failed</Badge
        >
      </div>
    </li>
  </ul>
</template>

<style scoped>
ul {
  display: grid;
  grid-template-columns: repeat(auto-fit, minmax(300px, 1fr));
  gap: 12px;
}

li {
  padding: 6px 6px 8px 14px;
  border: 1px solid var(--border);
  border-radius: var(--radius-large);
  background: var(--surface);
}

.lit {
  border-color: var(--text-muted);
}

.top {
  gap: 2px;
}

.figures {
  flex-wrap: wrap;
  align-items: baseline;
  gap: 0 10px;
}

.figures .score {
  font-variant-numeric: normal;
  font-size: 16px;
  font-weight: 600;
}
</style>
