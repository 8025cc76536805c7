<!-- Any published or sampled value of one MLP. Nothing is computed until one is chosen. -->
<script setup lang="ts">
import { computed, ref } from 'vue'
import type { Subject } from '#shared/api/runs'
import { SAMPLED_VALUES } from '#shared/api/values'
import { bestShape, SHAPES, type ShapeName } from '#shared/explanation/slope'
import type { RoundChoice } from '#shared/contest/suite'
import type { Pipeline } from '#shared/pipeline/file'
import { api } from '../../bridge'
import ChartCard from '../../charts/ChartCard.vue'
import type { Source } from '../../charts/figure'
import { valueAgainstError, valueAgainstSample, valueByLayer } from '../../charts/figures/value'
import Callout from '../../components/Callout.vue'
import Field from '../../components/Field.vue'
import Panel from '../../components/Panel.vue'
import Select from '../../components/Select.vue'
import TextInput from '../../components/TextInput.vue'
import { useAnswer } from '../../stores/answer'
import { useFocus } from '../../stores/focus'

const props = defineProps<{
  subject: Subject | null
  pipeline: Pipeline
  round: RoundChoice
  mlp: number
  /** Whose errors a sampled value is set against. Empty for the output. */
  block: string
  source: Source
  titleOf: (block: string) => string
}>()
const focus = useFocus()
const [chosen, formula, chosenShape] = [ref(''), ref(''), ref<ShapeName | ''>('')]

const listed = useAnswer(() => ({ pipeline: props.pipeline, round: props.round }), api.listValues)
/** `name` is absent for a formula over the block's values, and `block` for a sampled value. */
const choices = computed((): { label: string; name?: string; block?: string; meaning?: string }[] => {
  const published = listed.answer.value ?? []
  return [
    ...published.map(({ name, block, meaning }) => ({ label: name, name, block, meaning })),
    ...[...new Set(published.map(({ block }) => block))].map((block) => ({
      label: `A formula over ${block}…`,
      block,
    })),
    ...SAMPLED_VALUES.map((name) => ({ label: `Sampled ${name}`, name })),
  ]
})
const options = computed(() => [
  { value: '', label: 'Choose a value' },
  ...choices.value.map(({ label }) => ({ value: label, label })),
])
const choice = computed(() => choices.value.find(({ label }) => label === chosen.value))
const shapes = [
  { value: '' as const, label: 'Whichever fits best' },
  ...Object.entries(SHAPES).map(([name, { title }]) => ({
    value: name as ShapeName,
    label: `The value ${title}`,
  })),
]

const inspected = useAnswer(() => {
  const { subject, mlp } = props
  if (!subject || !choice.value || !(choice.value.name ?? formula.value)) return null
  const { name, block } = choice.value
  const value = name ?? `${block}.formula=${formula.value}`
  return { subject, mlp, value, isSampled: !block, block: (!block && props.block) || undefined }
}, api.inspectValue)

const value = computed(() => inspected.answer.value)
const layer = computed(() => focus.layerWithin(value.value!.layers.length))
const shape = computed(() => chosenShape.value || bestShape(value.value!.layers[layer.value - 1]))
const figures = computed(() => ({
  byLayer: valueByLayer(value.value!),
  sample: valueAgainstSample(value.value!, layer.value),
  error: valueAgainstError(value.value!, layer.value, shape.value),
}))
const whose = computed(() => (value.value!.block ? props.titleOf(value.value!.block) : 'the output'))
const card = computed(() => ({
  stale: inspected.isPending.value,
  source: { ...props.source, Block: whose.value, Value: choice.value?.name ?? formula.value },
}))
</script>

<template>
  <Panel class="values" title="Values" :subtitle="value ? `New errors are those of ${whose}` : undefined">
    <div class="stack">
      <div class="controls">
        <Field label="Value" :hint="choice?.meaning">
          <Select
            :model-value="choice?.label ?? ''"
            :options="options"
            @update:model-value="chosen = $event!"
          />
        </Field>
        <Field
          v-if="choice && !choice.name"
          label="Formula"
          hint="Such as skew * kurtosis, or cs(covariance^2)"
        >
          <TextInput v-model="formula" class="mono" spellcheck="false" />
        </Field>
        <Field v-if="choice" label="Term" hint="A missing term shows as a slope against the new error.">
          <Select v-model="chosenShape" :options="shapes" />
        </Field>
      </div>
      <Callout v-if="inspected.error.value" tone="danger" role="status">{{ inspected.error.value }}</Callout>
      <div v-else-if="value" class="charts">
        <ChartCard :figure="figures.byLayer" v-bind="card" />
        <ChartCard v-if="figures.sample" :figure="figures.sample" v-bind="card" />
        <ChartCard
          title="Against the new error"
          message="At this layer the value is missing, is all 0, or is not one number for each neuron."
          :figure="figures.error"
          v-bind="card"
        />
      </div>
      <p v-else-if="choice && inspected.isPending.value" class="muted" role="status">Working it out…</p>
    </div>
  </Panel>
</template>

<style scoped>
.values {
  flex: none;
}

.controls,
.charts {
  display: grid;
  gap: 12px;
}

.controls {
  grid-template-columns: repeat(3, minmax(0, 1fr));
}

.charts {
  grid-auto-columns: minmax(0, 1fr);
  grid-auto-flow: column;
  height: 330px;
}
</style>
