<script setup lang="ts">
import { ArrowDownNarrowWide, Play, Rows3, ScanSearch } from '@lucide/vue'
import { computed } from 'vue'
import ChartCard from '../../charts/ChartCard.vue'
import { costByBlock } from '../../charts/figures/cost-by-block'
import { biasAndVariance, errorByLayer } from '../../charts/figures/error-by-layer'
import { errorHeatmap, residuals } from '../../charts/figures/neuron-errors'
import { runLabel } from '../../charts/figures/parts'
import { scoreByMlp } from '../../charts/figures/score-by-mlp'
import LayerCursor from '../../charts/LayerCursor.vue'
import ScoreSummary from '../../charts/ScoreSummary.vue'
import { chartSource } from '../../charts/source'
import Button from '../../components/Button.vue'
import Callout from '../../components/Callout.vue'
import EmptyState from '../../components/EmptyState.vue'
import Panel from '../../components/Panel.vue'
import Screen from '../../components/Screen.vue'
import Select from '../../components/Select.vue'
import { useCheck } from '../../stores/check'
import { useConditions } from '../../stores/conditions'
import { useDocument } from '../../stores/document'
import { useFocus } from '../../stores/focus'
import { useResult } from '../../stores/result'
import { useRuns } from '../../stores/runs'
import { useSetting } from '../../stores/settings'
import DumpButton from './DumpButton.vue'
import { useInspection } from './inspection'
import ValuePanel from './ValuePanel.vue'

/** Older runs are opened from the Runs screen. */
const MOST_LISTED = 100

const [document, runs, result, focus, check] = [useDocument(), useRuns(), useResult(), useFocus(), useCheck()]
const { run, score, bill, pipeline, subject, blockIds, block, mlp, titleOf, neurons, ownError } =
  useInspection()
const conditions = useConditions()
const heatmap = useSetting('inspect.heatmap', { sorted: true, perLayer: false })

const subjectId = computed({
  get: () => runs.inspected?.id ?? 0,
  set: (id) => (runs.inspectedId = id || null),
})
const subjects = computed(() => [
  { value: 0, label: 'The pipeline in the editor' },
  ...runs.all
    .filter(({ id }, index) => index < MOST_LISTED || id === subjectId.value)
    .map((listed) => ({ value: listed.id, label: runLabel(listed) })),
])
const blocks = computed(() => [
  { value: '', label: 'The output' },
  ...blockIds.value.map((id) => ({ value: id, label: titleOf(id) })),
])
const mlps = computed(() => score.value?.mlps.map(({ name }, value) => ({ value, label: name })) ?? [])

const byLayer = computed(() => {
  const own = ownError.answer.value
  return errorByLayer({
    score: score.value!,
    run: run.value ?? undefined,
    previous: runs.inspected ? null : result.previous?.score,
    block: own && !ownError.isPending.value ? { name: titleOf(own.block), layerMse: own.layerMse } : null,
  })
})
const source = computed(() => chartSource(run.value, document.pipeline))
const neuronSource = computed(() => ({
  ...source.value,
  MLP: mlps.value[mlp.value]?.label,
  Block: block.value ? titleOf(block.value) : 'the output',
}))
const whose = computed(() =>
  [block.value && titleOf(block.value), mlps.value[mlp.value]?.label].filter(Boolean).join(', '),
)
const signed = computed(() => {
  const figure = neurons.answer.value && errorHeatmap(neurons.answer.value, heatmap.value)
  return figure && { ...figure, title: `${figure.title}: ${whose.value}` }
})
const residual = computed(() => {
  const errors = neurons.answer.value
  return errors && residuals(errors, focus.layerWithin(errors.truth.length))
})
const split = computed(() => (score.value!.layers.split ? biasAndVariance(score.value!.layers.split) : null))
const cost = computed(() => bill.value && costByBlock(bill.value, titleOf))
const byMlp = computed(() => scoreByMlp(score.value!))
</script>

<template>
  <Screen title="Inspect">
    <template #actions>
      <Select v-model="subjectId" class="subject" aria-label="Run" :options="subjects" />
      <template v-if="score">
        <Select v-model="block" class="block" aria-label="Block" :options="blocks" />
        <Select v-model="mlp" class="mlp" aria-label="MLP" :options="mlps" />
        <LayerCursor :depth="score.layers.official.length" />
      </template>
      <DumpButton />
    </template>
    <div v-if="score" class="stack page">
      <Callout v-if="!runs.inspected && result.standing === 'out-of-date'" tone="warning">
        Out of date: the pipeline or its conditions have changed since this score.
      </Callout>
      <Panel class="summary"><ScoreSummary :score="score" /></Panel>
      <ValuePanel
        v-if="pipeline"
        v-bind="{ subject, pipeline, mlp, block, titleOf }"
        :round="(run?.request ?? conditions.current).suite.round"
        :source="neuronSource"
      />
      <div class="charts">
        <ChartCard class="half" :figure="byLayer" :source="source" />
        <ChartCard
          class="half"
          title="Signed error"
          :figure="signed"
          :source="neuronSource"
          :message="neurons.error.value"
          :stale="neurons.isPending.value"
        >
          <template #actions>
            <Button
              variant="ghost"
              small
              :icon="ArrowDownNarrowWide"
              label="Rank neurons by true mean"
              :aria-pressed="heatmap.sorted"
              @click="heatmap.sorted = !heatmap.sorted"
            />
            <Button
              variant="ghost"
              small
              :icon="Rows3"
              label="Scale each layer to its own error"
              :aria-pressed="heatmap.perLayer"
              @click="heatmap.perLayer = !heatmap.perLayer"
            />
          </template>
        </ChartCard>
        <ChartCard
          v-if="score.random"
          class="half"
          title="Bias and variance"
          :figure="split"
          :source="source"
          message="It takes several draws to tell a bias from luck. A new run with repeats splits each layer's error."
        />
        <ChartCard
          :class="{ half: score.random }"
          title="Residuals"
          :figure="residual"
          :source="neuronSource"
          :message="neurons.error.value"
          :stale="neurons.isPending.value"
        />
        <ChartCard :class="{ half: score.random }" :figure="byMlp" :source="source" />
        <ChartCard
          :class="{ half: score.random }"
          title="Cost by block"
          :figure="cost"
          :source="source"
          message="This run has no blocks to bill."
        />
      </div>
    </div>
    <EmptyState v-else-if="!runs.inspected" :icon="ScanSearch" title="No score to inspect yet">
      Run the pipeline to see at which layer it errs, on which neurons, and what each block costs.
      <template #actions>
        <Button variant="primary" :icon="Play" :blocked="check.blocked" @click="result.run()"
          >Run the pipeline</Button
        >
      </template>
    </EmptyState>
  </Screen>
</template>

<style scoped>
.subject {
  width: 210px;
}

.block {
  width: 190px;
}

.mlp {
  width: 120px;
  margin-right: 8px;
}

.page {
  min-height: 100%;
}

.summary {
  flex: none;
}

.charts {
  display: grid;
  flex: 1;
  grid-auto-rows: minmax(290px, 1fr);
  grid-template-columns: repeat(6, minmax(0, 1fr));
  gap: 12px;

  > * {
    grid-column: span 2;
  }

  .half {
    grid-column: span 3;
  }
}

[aria-pressed='true'] {
  background: var(--accent-soft);
  color: var(--accent);
}
</style>
