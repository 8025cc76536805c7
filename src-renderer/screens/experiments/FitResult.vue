<script setup lang="ts">
import { Check, GitCompareArrows } from '@lucide/vue'
import { computed } from 'vue'
import type { Fit } from '#shared/api/experiments'
import { formatInterval, formatNumber, formatPercent } from '#shared/format'
import ChartCard from '../../charts/ChartCard.vue'
import { fitHistory } from '../../charts/figures/sweep'
import Quantity from '../../charts/Quantity.vue'
import Button from '../../components/Button.vue'
import Panel from '../../components/Panel.vue'
import Verdict from '../../components/Verdict.vue'
import { useRuns } from '../../stores/runs'
import { useApply } from './apply'

const { fit, isOwn } = defineProps<{ fit: Fit; isOwn: boolean }>()
const runs = useRuns()
const history = computed(() => fitHistory(fit))
const sides = computed(() => (fit.report ? [fit.report.before, fit.report.after] : []))

const { isInPlace, apply } = useApply(() => ({
  origin: fit.pipeline,
  settings: fit.values.map(({ block, parameter, after }) => ({ block, parameter, value: after })),
  isOwn,
}))
</script>

<template>
  <Verdict v-if="fit.report" :pairing="fit.report.pairing" />
  <Panel
    class="values"
    :title="fit.report ? 'Fitted values' : 'Best values so far'"
    :subtitle="fit.pipeline.name"
    flush
  >
    <template #actions>
      <Button
        v-if="fit.report"
        small
        :icon="GitCompareArrows"
        @click="runs.compare([fit.report.beforeRunId, fit.report.afterRunId])"
        >Compare</Button
      >
      <Button small variant="primary" :icon="Check" @click="apply">{{
        isInPlace ? 'Apply to the pipeline' : 'Open with these values'
      }}</Button>
    </template>
    <table class="table">
      <thead>
        <tr>
          <th scope="col">Parameter</th>
          <th scope="col" class="number">Before</th>
          <th scope="col" class="number">After</th>
        </tr>
      </thead>
      <tbody>
        <tr v-for="{ block, parameter, before, after } in fit.values" :key="`${block}.${parameter}`">
          <th scope="row" class="mono">{{ block }}.{{ parameter }}</th>
          <td v-for="(value, side) in [before, after]" :key="side" class="number">
            <Quantity :value="value" :format="formatNumber" />
          </td>
        </tr>
        <template v-if="sides.length">
          <tr>
            <th scope="row">Score on fresh MLPs</th>
            <td v-for="({ correctedScore }, side) in sides" :key="side" class="number">
              <Quantity :value="correctedScore" />
            </td>
          </tr>
          <tr>
            <th scope="row">95% interval</th>
            <td v-for="({ interval }, side) in sides" :key="side" class="number muted">
              {{ formatInterval(interval) }}
            </td>
          </tr>
          <tr>
            <th scope="row">C/B</th>
            <td v-for="({ utilization }, side) in sides" :key="side" class="number">
              {{ formatPercent(utilization) }}
            </td>
          </tr>
        </template>
      </tbody>
    </table>
  </Panel>
  <ChartCard class="history" :figure="history" :source="{ Pipeline: fit.pipeline.name }" />
</template>

<style scoped>
.values {
  flex: none;
}

.history {
  flex: 1 0 260px;
  max-height: 440px;
}
</style>
