<!-- The ladder and the frontier around the selection, within the round of the run in focus. -->
<script setup lang="ts">
import { useElementSize } from '@vueuse/core'
import { computed, useTemplateRef } from 'vue'
import type { RunSummary } from '#shared/api/runs'
import { formatCount } from '#shared/format'
import Chart from '../../charts/Chart.vue'
import { frontier } from '../../charts/figures/frontier'
import { familyOf, ladder, nearest } from '../../charts/figures/ladder'
import Segmented from '../../components/Segmented.vue'
import { roundTitle } from '../../frame/labels'
import { useRuns } from '../../stores/runs'
import { useSetting } from '../../stores/settings'

const CHARTS = [
  { value: 'ladder', label: 'Ladder' },
  { value: 'frontier', label: 'Frontier' },
] as const
/** In pixels: a rung, and all of the chart that is not rungs. */
const [RUNG, FRAME] = [14, 110]
const MOST_NAMED = 12

const { focused, rows } = defineProps<{ focused: RunSummary; rows: RunSummary[] }>()
const runs = useRuns()
const chart = useSetting<'ladder' | 'frontier'>('runs.chart', 'ladder')
const { height } = useElementSize(useTemplateRef('pane'))

const figure = computed(() => {
  const { roundLabel } = focused
  const chosen = runs.selected.filter((run) => run.roundLabel === roundLabel)
  const most = chart.value === 'ladder' ? Math.max(4, Math.floor((height.value - FRAME) / RUNG)) : MOST_NAMED
  const related = chosen.length > 1 ? chosen : familyOf(focused, runs.all)
  const shown = nearest(focused, related, most)
  const drawn = chart.value === 'ladder' ? ladder(shown) : frontier({ roundLabel, runs: shown, others: rows })
  const part =
    chart.value === 'ladder' && shown.length < related.length
      ? `, ${shown.length} of ${formatCount(related.length, 'run')}`
      : ''
  return { ...drawn, title: `${drawn.title}: ${roundTitle(roundLabel)}${part}` }
})
</script>

<template>
  <div ref="pane">
    <Chart :figure="figure" @open-run="runs.show">
      <template #actions><Segmented v-model="chart" label="Chart" :options="CHARTS" /></template>
    </Chart>
  </div>
</template>
