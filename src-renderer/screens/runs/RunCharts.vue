<!-- The ladder and the frontier around the selection, on the MLPs that it shares with the run in focus. -->
<script setup lang="ts">
import { useElementSize } from '@vueuse/core'
import { computed, useTemplateRef } from 'vue'
import { experimentLimits } from '#shared/api/experiments'
import type { RunSummary } from '#shared/api/runs'
import { formatCount } from '#shared/format'
import Chart from '../../charts/Chart.vue'
import { frontier } from '../../charts/figures/frontier'
import { familyOf, ladder, nearest } from '../../charts/figures/ladder'
import Segmented from '../../components/Segmented.vue'
import { roundTitle } from '../../frame/labels'
import { useJobs } from '../../stores/jobs'
import { useRuns } from '../../stores/runs'
import { useSetting } from '../../stores/settings'
import { useStandings } from '../../stores/standings'

const CHARTS = [
  { value: 'ladder', label: 'Ladder' },
  { value: 'frontier', label: 'Frontier' },
] as const
/** In pixels: a rung, and all of the chart that is not rungs. */
const [RUNG, FRAME] = [14, 110]
const MOST_NAMED = 12

const { focused, rows } = defineProps<{ focused: RunSummary; rows: RunSummary[] }>()
const [runs, jobs] = [useRuns(), useJobs()]
const chart = useSetting<'ladder' | 'frontier'>('runs.chart', 'ladder')
const { height } = useElementSize(useTemplateRef('pane'))

const related = computed(() => {
  const chosen = runs.selected.filter((run) => run.roundLabel === focused.roundLabel)
  if (chosen.length > 1) return chosen
  // A replay has more than one root, and is drawn whole while it is the latest thing.
  const replayed = jobs.latest('ladder')?.result?.runIds ?? []
  const isReplay = chosen.length === 0 && replayed.includes(focused.id)
  return isReplay ? replayed.flatMap((id) => runs.byId.get(id) ?? []) : familyOf(focused, runs.all)
})

const standings = useStandings(() => {
  const isLadder = chart.value === 'ladder'
  const most = isLadder ? Math.max(4, Math.floor((height.value - FRAME) / RUNG)) : MOST_NAMED
  const named = nearest(focused, related.value, most).filter(({ id }) => id !== focused.id)
  const inRound = isLadder ? [] : rows.filter(({ roundLabel }) => roundLabel === focused.roundLabel)
  return { runs: [focused, ...named], others: nearest(focused, inRound, experimentLimits.chartedRuns) }
}).answer

const figure = computed(() => {
  if (!standings.value) return null
  const { roundLabel } = standings.value.runs[0]
  const drawn =
    chart.value === 'ladder' ? ladder(standings.value) : frontier({ roundLabel, ...standings.value })
  const [shown, { keys }] = [standings.value.runs.length, standings.value.basis]
  const part = shown < related.value.length ? `, ${shown} of ${formatCount(related.value.length, 'run')}` : ''
  return {
    ...drawn,
    title: `${drawn.title}: ${roundTitle(roundLabel)}${part}, on ${formatCount(keys.length, 'shared MLP')}`,
  }
})
</script>

<template>
  <div ref="pane">
    <Chart v-if="figure" :figure="figure" @open-run="runs.show">
      <template #actions><Segmented v-model="chart" label="Chart" :options="CHARTS" /></template>
    </Chart>
  </div>
</template>
