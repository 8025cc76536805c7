<script setup lang="ts">
import { computed, ref } from 'vue'
import { scaledMeasures, type Scaling } from '#shared/api/studies'
import { exponentText, measureTitles, omissionOf } from '#shared/scaling-words'
import ChartCard from '../../charts/ChartCard.vue'
import { scalingFigure } from '../../charts/figures/scaling'
import Callout from '../../components/Callout.vue'
import Panel from '../../components/Panel.vue'
import Segmented from '../../components/Segmented.vue'
import { sourceOf } from './studies'
import StudyNotices from './StudyNotices.vue'

const MEASURES = (['mse', 'score'] as const).map((value) => ({ value, label: measureTitles[value] }))

const { scaling } = defineProps<{ scaling: Scaling }>()
const measure = ref<'mse' | 'score'>('mse')
const figures = computed(() =>
  [...new Set(scaling.curves.map(({ over }) => over))].map((over) =>
    scalingFigure(scaling, over, measure.value),
  ),
)
const invalid = computed(() => scaling.points.find(({ problem }) => problem))
const hasBend = computed(() =>
  scaling.curves.some(({ laws }) => Object.values(laws ?? {}).some(({ bends }) => bends)),
)
const leftOut = computed(() => [
  ...new Set(scaling.points.filter(omissionOf).map(({ width, depth }) => `${width}×${depth}`)),
])
</script>

<template>
  <Callout v-if="invalid" tone="warning"
    >At {{ invalid.width }}×{{ invalid.depth }}: {{ invalid.problem }}</Callout
  >
  <StudyNotices :pipeline="scaling.request.pipeline" :notices="scaling.notices" />
  <ChartCard
    v-for="figure in figures"
    :key="figure.x.title"
    class="chart"
    :figure="figure"
    :source="sourceOf(scaling)"
  >
    <template #actions><Segmented v-model="measure" label="Measure" :options="MEASURES" /></template>
  </ChartCard>
  <Panel class="exponents" title="Exponents" subtitle="With 95% intervals" flush>
    <table class="table">
      <thead>
        <tr>
          <th scope="col">Of</th>
          <th v-for="each in scaledMeasures" :key="each" scope="col" class="number">
            {{ measureTitles[each] }}
          </th>
        </tr>
      </thead>
      <tbody>
        <tr v-for="{ over, name, laws } in scaling.curves" :key="`${over} ${name}`">
          <th scope="row">{{ over }}{{ name && `, at ${name}` }}</th>
          <template v-if="laws">
            <td v-for="each in scaledMeasures" :key="each" class="number">
              {{ exponentText(laws[each]) }}{{ laws[each].bends ? ' *' : '' }}
            </td>
          </template>
          <td v-else colspan="4" class="number muted">It takes two points that can be used.</td>
        </tr>
      </tbody>
    </table>
    <p class="small muted">
      The budget goes as width² × depth.
      <template v-if="leftOut.length">Left out: {{ leftOut.join(', ') }}.</template>
      <template v-if="hasBend"> * The points bend, so it holds over this range alone.</template>
    </p>
  </Panel>
</template>

<style scoped>
.chart {
  flex: 1 0 340px;
}

.exponents {
  flex: none;

  p {
    padding: 10px 12px;
  }
}
</style>
