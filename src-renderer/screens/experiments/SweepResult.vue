<script setup lang="ts">
import { Check } from '@lucide/vue'
import { computed, ref } from 'vue'
import { experimentLimits } from '#shared/api/experiments'
import type { Sweep } from '#shared/api/studies'
import { formatCount } from '#shared/format'
import ChartCard from '../../charts/ChartCard.vue'
import { frontier } from '../../charts/figures/frontier'
import { nearest } from '../../charts/figures/ladder'
import { axisNames, sweepCurves, sweepFigure, sweepRatios } from '../../charts/figures/sweep'
import Button from '../../components/Button.vue'
import Callout from '../../components/Callout.vue'
import Select from '../../components/Select.vue'
import { useRuns } from '../../stores/runs'
import { useStandings } from '../../stores/standings'
import FreshButton from '../compare/FreshButton.vue'
import { useApply } from './apply'
import { sourceOf } from './studies'
import StudyNotices from './StudyNotices.vue'

const { sweep, isOwn } = defineProps<{ sweep: Sweep; isOwn: boolean }>()
const runs = useRuns()
const chosenAxis = ref(0)
const axes = computed(() => axisNames(sweep).map((label, value) => ({ value, label: `Along ${label}` })))
const axis = computed(() => (chosenAxis.value < axes.value.length ? chosenAxis.value : 0))

const curve = computed(() => sweepFigure(sweep, axis.value))
const ratios = computed(() => (sweep.baseline?.failedMlps === 0 ? sweepRatios(sweep, axis.value) : null))
const source = computed(() => sourceOf(sweep))
const bestRun = computed(() => runs.byId.get(sweep.bestRunId ?? 0))
/** Other runs are drawn as they score on the sweep's MLPs, which are those of its best run. */
const { answer: standings, isPending } = useStandings(() => {
  if (!bestRun.value) return null
  const inRound = runs.all.filter(({ roundLabel }) => roundLabel === sweep.roundLabel)
  return { runs: [bestRun.value], others: nearest(bestRun.value, inRound, experimentLimits.chartedRuns) }
})
const onFrontier = computed(() =>
  frontier({
    roundLabel: sweep.roundLabel,
    ...(!isPending.value && standings.value),
    runs: [],
    curves: sweepCurves(sweep, axis.value),
  }),
)
const problems = computed(() => sweep.points.flatMap(({ problem }) => problem ?? []))
const failures = computed(() => sweep.points.filter(({ score }) => score?.failedMlps).length)

const { isInPlace, apply } = useApply(() => {
  const { values } = sweep.points[sweep.best!]
  const settings = sweep.request.axes.map(({ block, parameter }, at) => ({
    block,
    parameter,
    value: values[at],
  }))
  return { origin: sweep.request.pipeline, round: sweep.request.suite.round, settings, isOwn }
})
</script>

<template>
  <Callout v-if="problems.length" tone="warning"
    >{{ formatCount(problems.length, 'point') }} could not be scored. {{ problems[0] }}</Callout
  >
  <Callout v-if="failures" tone="warning"
    >At {{ formatCount(failures, 'point') }} the pipeline fails or is over budget, and is scored as if it
    predicted zeros. {{ sweep.best === null ? 'No point is valid, so none is the best.' : '' }}</Callout
  >
  <StudyNotices :pipeline="sweep.request.pipeline" :notices="sweep.notices" />
  <ChartCard class="card" :figure="curve" :source="source">
    <template #actions>
      <Select
        v-if="axes.length > 1"
        v-model="chosenAxis"
        class="axis"
        aria-label="Horizontal axis"
        :options="axes"
      />
      <FreshButton v-if="bestRun" :key="bestRun.id" :contenders="[sweep.request.pipeline, bestRun.id]" />
      <Button v-if="sweep.best !== null" small :icon="Check" @click="apply">{{
        isInPlace ? 'Apply the best' : `Open ${sweep.request.pipeline.name} with the best`
      }}</Button>
    </template>
  </ChartCard>
  <ChartCard v-if="ratios" class="card" :figure="ratios" :source="source" />
  <ChartCard class="card" :figure="onFrontier" :source="source" @open-run="runs.show" />
</template>

<style scoped>
.card {
  flex: 1 0 300px;
}

.axis {
  width: 200px;
}
</style>
