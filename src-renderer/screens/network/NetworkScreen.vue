<script setup lang="ts">
import { Microscope } from '@lucide/vue'
import { computed, ref } from 'vue'
import { formatInteger } from '#shared/format'
import { api } from '../../bridge'
import ChartCard from '../../charts/ChartCard.vue'
import type { Source } from '../../charts/figure'
import { neuronDistribution, type Side } from '../../charts/figures/neuron'
import { neuronStates, radiusAndAngle, shapeByLayer } from '../../charts/figures/survey'
import { tax } from '../../charts/figures/tax'
import LayerCursor from '../../charts/LayerCursor.vue'
import { range } from '../../charts/scales'
import Button from '../../components/Button.vue'
import Callout from '../../components/Callout.vue'
import EmptyState from '../../components/EmptyState.vue'
import JobStatus from '../../components/JobStatus.vue'
import NumberInput from '../../components/NumberInput.vue'
import Screen from '../../components/Screen.vue'
import Segmented from '../../components/Segmented.vue'
import Select from '../../components/Select.vue'
import { useFocus } from '../../stores/focus'
import { useAnswer } from '../../stores/answer'
import { useCheck } from '../../stores/check'
import { useConditions } from '../../stores/conditions'
import { useDocument } from '../../stores/document'
import { useResult } from '../../stores/result'
import ErrorOrigin from './ErrorOrigin.vue'
import { useSurvey } from './survey'

const SAMPLE_COUNTS = [8192, 32_768, 131_072, 524_288].map((value) => ({
  value,
  label: `${formatInteger(value)} inputs`,
}))
const SIDES = [
  { value: 'before', label: 'Before' },
  { value: 'after', label: 'After' },
] as const

const [focus, check, result, conditions] = [useFocus(), useCheck(), useResult(), useConditions()]
const document = useDocument()
const { mlp, mlpCount, samples, survey, job, needsAsking, start } = useSurvey()
const mlps = computed(() => range(mlpCount.value).map((value) => ({ value, label: `MLP ${value + 1}` })))
const side = ref<Side>('before')
const neuron = ref(1)

const sampled = useAnswer(
  () => {
    if (!survey.value) return null
    const { key, layers, width } = survey.value
    return { key, layer: focus.layerWithin(layers.length) - 1, neuron: Math.min(neuron.value, width) - 1 }
  },
  async (place) => ({
    ...(await api.neuronSurvey(place)),
    name: `Layer ${place.layer + 1}, neuron ${place.neuron + 1}`,
  }),
)
const distribution = computed(
  () =>
    sampled.answer.value &&
    survey.value &&
    neuronDistribution(sampled.answer.value, side.value, sampled.answer.value.name, survey.value.assumedBy),
)
const byLayer = computed(() =>
  [shapeByLayer, neuronStates, radiusAndAngle].map((draw) => draw(survey.value!)),
)
const taxed = computed(() => {
  const isCurrent = result.standing === 'stored' || result.standing === 'live'
  return tax({
    utilization: check.bill?.utilization ?? null,
    mse: isCurrent ? result.score!.correctedMse : null,
  })
})

function sourceOf(chain?: { name: string } | null): Source {
  const { mlpName, width, layers, samples } = survey.value!
  return { MLP: `${mlpName}, ${width}×${layers.length}`, Inputs: formatInteger(samples), Block: chain?.name }
}
</script>

<template>
  <Screen title="Network" :subtitle="`Inside the ${conditions.round.width}×${conditions.round.depth} MLPs`">
    <template #actions>
      <Select v-model="mlp" class="mlp" aria-label="MLP" :options="mlps" />
      <Select v-model="samples" class="samples" aria-label="Inputs to sample" :options="SAMPLE_COUNTS" />
      <label class="row">
        <span class="muted">Neuron</span>
        <NumberInput
          v-model="neuron"
          class="neuron"
          integer
          :min="1"
          :max="conditions.round.width"
          @keydown.up.prevent="neuron = (neuron % conditions.round.width) + 1"
          @keydown.down.prevent="neuron = neuron - 1 || conditions.round.width"
        />
      </label>
      <LayerCursor :depth="conditions.round.depth" />
    </template>
    <div class="stack page">
      <ErrorOrigin />
      <JobStatus :job="job" />
      <Callout v-if="survey && needsAsking" tone="warning">
        Out of date: the pipeline or the MLP has changed since these pictures.
        <template #actions><Button small @click="start">Sample again</Button></template>
      </Callout>
      <div v-if="survey" class="charts" :class="{ stale: job && !job.result }">
        <ChartCard
          class="neuron-chart"
          title="One neuron"
          :figure="distribution"
          :source="sourceOf(survey.assumedBy)"
          :message="sampled.error.value"
        >
          <template #actions><Segmented v-model="side" label="Side of the ReLU" :options="SIDES" /></template>
        </ChartCard>
        <ChartCard v-for="figure in byLayer" :key="figure.title" :figure="figure" :source="sourceOf()" />
        <ChartCard :figure="taxed" :source="{ Pipeline: document.pipeline.name }" />
      </div>
      <EmptyState v-else class="grow" :icon="Microscope" title="Look inside the network">
        Gaussian inputs go through one MLP of your suite, to show where its neurons stop being Gaussian.
        <template v-if="needsAsking" #actions
          ><Button variant="primary" @click="start">Sample the network</Button></template
        >
      </EmptyState>
    </div>
  </Screen>
</template>

<style scoped>
.mlp {
  width: 96px;
}

.samples {
  width: 140px;
  margin-right: 8px;
}

.neuron {
  width: 56px;
  margin-right: 8px;
}

.page {
  min-height: 100%;
}

.stale {
  opacity: 0.45;
  transition: opacity var(--quick) 300ms;
}

.charts {
  display: grid;
  flex: 1;
  grid-auto-rows: minmax(330px, 1fr);
  grid-template-columns: repeat(3, minmax(0, 1fr));
  gap: 12px;

  > .neuron-chart {
    grid-column: span 2;
  }

  @media (width < 1300px) {
    grid-template-columns: repeat(2, minmax(0, 1fr));
  }
}
</style>
