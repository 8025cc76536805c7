<!-- What a fit or a training found: the verdict, the values before and after, and the way into the pipeline. -->
<script setup lang="ts">
import { Check, GitCompareArrows } from '@lucide/vue'
import { computed } from 'vue'
import type { Fit } from '#shared/api/experiments'
import type { Training } from '#shared/api/training'
import { formatInterval, formatNumber, formatPercent } from '#shared/format'
import { valueText } from '#shared/pipeline/arrays'
import Quantity from '../../charts/Quantity.vue'
import Button from '../../components/Button.vue'
import Panel from '../../components/Panel.vue'
import Verdict from '../../components/Verdict.vue'
import { useRuns } from '../../stores/runs'
import { useApply } from './apply'

const { found, title, isOwn } = defineProps<{ found: Fit | Training; title: string; isOwn: boolean }>()
const runs = useRuns()
const sides = computed(() => (found.report ? [found.report.before, found.report.after] : []))

const { isInPlace, apply } = useApply(() => ({
  origin: found.pipeline,
  settings: found.values.map(({ block, parameter, after }) => ({ block, parameter, value: after })),
  isOwn,
}))
</script>

<template>
  <Verdict v-if="found.report" :pairing="found.report.pairing" />
  <slot />
  <Panel
    class="values"
    :title="found.report ? title : 'Best values so far'"
    :subtitle="found.pipeline.name"
    flush
  >
    <template #actions>
      <Button
        v-if="found.report"
        small
        :icon="GitCompareArrows"
        @click="runs.compare([found.report.beforeRunId, found.report.afterRunId])"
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
        <tr v-for="{ block, parameter, before, after } in found.values" :key="`${block}.${parameter}`">
          <th scope="row" class="mono">{{ block }}.{{ parameter }}</th>
          <td v-for="(value, side) in [before, after]" :key="side" class="number">
            <Quantity v-if="typeof value === 'number'" :value="value" :format="formatNumber" />
            <span v-else class="muted">{{ valueText(value) }}</span>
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
</template>

<style scoped>
.values {
  flex: none;
}
</style>
