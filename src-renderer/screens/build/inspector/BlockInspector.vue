<script setup lang="ts">
import { X } from '@lucide/vue'
import { computed } from 'vue'
import { valueText } from '#shared/pipeline/arrays'
import type { PipelineBlock } from '#shared/pipeline/file'
import { codeKeyOf, PYTHON_BLOCK } from '#shared/pipeline/python'
import Button from '../../../components/Button.vue'
import Callout from '../../../components/Callout.vue'
import CommandButton from '../../../components/CommandButton.vue'
import FamilyIcon from '../../../components/FamilyIcon.vue'
import TextInput from '../../../components/TextInput.vue'
import { setParameter } from '../../../editing/edits'
import { changeBlocks } from '../../../editing/graph'
import { useCanvas } from '../../../stores/canvas'
import { useCatalogue } from '../../../stores/catalogue'
import { useDocument } from '../../../stores/document'
import BlockCost from '../BlockCost.vue'
import { toneOf } from '../problems'
import BlockHelp from './BlockHelp.vue'
import IdField from './IdField.vue'
import InputField from './InputField.vue'
import ParameterField from './ParameterField.vue'
import PythonFile from './PythonFile.vue'
import Section from './Section.vue'
import Summary from './Summary.vue'

const { block } = defineProps<{ block: PipelineBlock }>()
const [canvas, catalogue, document] = [useCanvas(), useCatalogue(), useDocument()]

const declaration = computed(() => catalogue.declaration(block.type))
const inputs = computed(() => canvas.cards.get(block.id)?.inputs ?? [])
const isDeclared = (name?: string): boolean =>
  declaration.value?.parameters.some((each) => each.name === name) ?? false
/** Those of a declared parameter are shown at its field. */
const problems = computed(() =>
  canvas.problems.get(block.id)?.filter(({ parameter }) => !isDeclared(parameter)),
)
const strays = computed(() => Object.keys(block.parameters).filter((name) => !isDeclared(name)))

function followFile(): void {
  const others = Object.entries(document.pipeline.code!).filter(([key]) => key !== codeKeyOf(block))
  document.edit({ ...document.pipeline, code: others.length > 0 ? Object.fromEntries(others) : undefined })
}

function rename(text: string): void {
  const label = text && text !== declaration.value?.title ? text : undefined
  document.edit(changeBlocks(document.pipeline, [block.id], (named) => ({ ...named, label })))
}
</script>

<template>
  <Section>
    <div class="row">
      <FamilyIcon :family="declaration?.family" :size="18" />
      <TextInput
        class="heading"
        aria-label="Block name"
        maxlength="200"
        :placeholder="declaration?.title"
        :model-value="catalogue.titleOf(block)"
        @update:model-value="rename"
      />
    </div>
    <Summary v-if="declaration" :text="declaration.help.summary" />
    <div class="row actions">
      <span v-if="block.bypass" class="grow small muted">Bypassed</span>
      <BlockCost v-else class="grow small" :block="block.id" in-full />
      <CommandButton id="bypass" small :aria-pressed="block.bypass === true" />
      <CommandButton id="duplicate" small />
      <CommandButton id="delete" small />
    </div>
    <IdField :id="block.id" />
    <Callout v-for="problem in problems" :key="problem.message" :tone="toneOf(problem)" class="small">
      {{ problem.message }}
      <template v-if="!declaration">It is kept as it is when you save.</template>
    </Callout>
    <Button v-if="document.pipeline.code?.[codeKeyOf(block)]" small @click="followFile"
      >Use the file as it is now</Button
    >
  </Section>
  <Section v-if="declaration?.parameters.length || strays.length" title="Parameters">
    <ParameterField
      v-for="parameter in declaration?.parameters"
      :key="parameter.name"
      :block="block"
      :parameter="parameter"
    />
    <PythonFile v-if="block.type === PYTHON_BLOCK" :block="block.id" />
    <div v-for="name in strays" :key="name" class="row" :data-field="`parameter:${name}`">
      <code class="grow truncate">{{ name }} = {{ valueText(block.parameters[name]) }}</code>
      <Button
        variant="ghost"
        small
        :icon="X"
        :label="`Remove ${name}`"
        @click="document.edit(setParameter(document.pipeline, block.id, name))"
      />
    </div>
  </Section>
  <Section v-if="inputs.length" title="Inputs">
    <InputField v-for="port in inputs" :key="port.name" :block="block.id" :port="port" />
  </Section>
  <Section v-if="declaration" title="How it works"><BlockHelp :help="declaration.help" /></Section>
</template>

<style scoped>
.actions {
  gap: 2px;
  margin: -2px -4px -4px 0;
}

p {
  margin-top: -6px;
}
</style>
