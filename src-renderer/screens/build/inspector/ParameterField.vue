<script setup lang="ts">
import { RotateCcw } from '@lucide/vue'
import { computed, ref, useId } from 'vue'
import type { ParameterDeclaration, ParameterValue } from '#shared/blocks/declaration'
import { formatNumber } from '#shared/format'
import type { PipelineBlock } from '#shared/pipeline/file'
import Button from '../../../components/Button.vue'
import NumberInput from '../../../components/NumberInput.vue'
import Select from '../../../components/Select.vue'
import Switch from '../../../components/Switch.vue'
import TextInput from '../../../components/TextInput.vue'
import { setParameter } from '../../../editing/edits'
import { sliderFor } from '../../../editing/slider'
import { useCanvas } from '../../../stores/canvas'
import { useDocument } from '../../../stores/document'
import ArrayField from './ArrayField.vue'
import FitToBudget from './FitToBudget.vue'

/** `brief` moves the description into a tooltip. */
const { block, parameter } = defineProps<{
  block: PipelineBlock
  parameter: ParameterDeclaration
  brief?: boolean
}>()
const [canvas, document] = [useCanvas(), useDocument()]
const id = useId()
const typingFault = ref<string | null>(null)

const value = computed(() => block.parameters[parameter.name] ?? parameter.default)
const number = computed(() => (typeof value.value === 'number' ? value.value : undefined))
const isNumber = computed(() => parameter.kind === 'integer' || parameter.kind === 'number')
const slider = computed(() => (isNumber.value ? sliderFor(parameter) : undefined))
const position = computed(() => slider.value!.positionOf(number.value ?? Number(parameter.default)))
const fault = computed(
  () =>
    typingFault.value ??
    canvas.problems.get(block.id)?.find((problem) => problem.parameter === parameter.name)?.message,
)

function set(to: ParameterValue | undefined, gesture?: string): void {
  document.edit(setParameter(document.pipeline, block.id, parameter.name, to), gesture)
}

function slide({ target }: Event): void {
  set(slider.value!.valueAt((target as HTMLInputElement).valueAsNumber), id)
}
</script>

<template>
  <div class="parameter" :data-field="`parameter:${parameter.name}`">
    <div class="line" :class="{ wrapped: parameter.kind === 'text' || parameter.kind === 'array' }">
      <label :for="id" :data-tip="brief ? parameter.description : `--set ${block.id}.${parameter.name}=…`">
        {{ parameter.title }}
      </label>
      <Button
        v-if="value !== parameter.default"
        class="reset"
        variant="ghost"
        small
        :icon="RotateCcw"
        :label="`Reset to ${typeof parameter.default === 'number' ? formatNumber(parameter.default) : parameter.default || 'empty'}`"
        @click="set(undefined)"
      />
      <NumberInput
        v-if="isNumber"
        :id="id"
        class="control"
        :model-value="number"
        :integer="parameter.kind === 'integer'"
        :min="parameter.minimum"
        :max="parameter.maximum"
        @update:model-value="set($event)"
        @fault="typingFault = $event"
      />
      <Switch
        v-else-if="parameter.kind === 'boolean'"
        :id="id"
        :model-value="value === true"
        @update:model-value="set($event)"
      />
      <Select
        v-else-if="parameter.choices"
        :id="id"
        class="choice"
        :model-value="String(value)"
        :options="parameter.choices.map((choice) => ({ value: choice, label: choice }))"
        @update:model-value="set($event)"
      />
      <TextInput
        v-else-if="parameter.kind === 'text'"
        :id="id"
        wraps
        class="mono"
        maxlength="2000"
        spellcheck="false"
        :model-value="String(value)"
        @update:model-value="set($event)"
      />
      <ArrayField v-else :id="id" :block="block" :parameter="parameter.name" />
    </div>
    <input
      v-if="slider"
      type="range"
      :max="slider.steps"
      :value="position"
      :style="{ '--filled': `${(100 * position) / slider.steps}%` }"
      :aria-label="`${parameter.title}, slider`"
      :aria-valuetext="formatNumber(number)"
      @input="slide"
      @change="document.endGesture()"
    />
    <p v-if="fault" class="small fault" role="alert">{{ fault }}</p>
    <p v-else-if="!brief && parameter.description" class="small muted">{{ parameter.description }}</p>
    <FitToBudget v-if="parameter.sizesBill" :block="block.id" :parameter="parameter.name" />
  </div>
</template>

<style scoped>
.parameter {
  display: flex;
  flex-direction: column;
  gap: 4px;
}

.line {
  display: flex;
  align-items: center;
  gap: 4px;
  min-height: 24px;
}

.wrapped {
  flex-wrap: wrap;
}

label {
  margin-right: auto;
  font-weight: 500;
}

.parameter:not(:hover, :focus-within) .reset {
  opacity: 0;
}

.control {
  flex: none;
  width: 104px;
  text-align: right;
}

.choice {
  width: auto;
  min-width: 104px;
  max-width: 60%;
}

.fault {
  color: var(--danger);
}

[type='range'] {
  height: 18px;
  margin: 0;
  border-radius: 9px;
  background: linear-gradient(to right, var(--accent) var(--filled), var(--border-strong) 0) center / 100% 3px
    no-repeat;
  appearance: none;
  cursor: pointer;

  &::-webkit-slider-thumb {
    width: 14px;
    height: 14px;
    border: 2px solid var(--accent);
    border-radius: 50%;
    background: var(--surface);
    appearance: none;
  }
}
</style>
