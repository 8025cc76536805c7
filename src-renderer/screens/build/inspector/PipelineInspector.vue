<!-- With nothing selected: the pipeline's name, and every block's parameters in one list. -->
<script setup lang="ts">
import { ChevronRight } from '@lucide/vue'
import { computed, reactive } from 'vue'
import FamilyIcon from '../../../components/FamilyIcon.vue'
import TextInput from '../../../components/TextInput.vue'
import { useCatalogue } from '../../../stores/catalogue'
import { useDocument } from '../../../stores/document'
import { useResult } from '../../../stores/result'
import ParameterField from './ParameterField.vue'
import Section from './Section.vue'
import Summary from './Summary.vue'

/** Past this many parameters in all, the list starts folded, with a sentence on each block. */
const MOST_OPEN = 8

const [catalogue, document, result] = [useCatalogue(), useDocument(), useResult()]
const toggled = reactive(new Map<string, boolean>())

const withParameters = computed(() =>
  document.pipeline.blocks.flatMap((block) => {
    const declaration = catalogue.declaration(block.type)
    return declaration?.parameters.length && !block.bypass
      ? [{ block, declaration, title: document.titleOf(block.id) }]
      : []
  }),
)
const isShort = computed(
  () => withParameters.value.flatMap(({ declaration }) => declaration.parameters).length <= MOST_OPEN,
)
const groups = computed(() =>
  withParameters.value.map((group) => ({ ...group, isOpen: toggled.get(group.block.id) ?? isShort.value })),
)
</script>

<template>
  <Section>
    <TextInput
      class="heading"
      aria-label="Pipeline name"
      maxlength="200"
      :model-value="document.pipeline.name"
      @update:model-value="document.edit({ ...document.pipeline, name: $event || 'untitled' })"
    />
    <TextInput
      multiline
      class="quiet muted"
      aria-label="Note"
      placeholder="Add a note"
      maxlength="10000"
      :model-value="document.pipeline.note"
      @update:model-value="document.edit({ ...document.pipeline, note: $event || undefined })"
    />
    <input
      v-model="result.hypothesis"
      class="input"
      aria-label="Hypothesis for the next run"
      placeholder="Hypothesis for the next run"
      maxlength="10000"
    />
  </Section>
  <Section
    v-for="{ block, declaration, title, isOpen } in groups"
    :key="block.id"
    v-memo="[block, declaration, title, isOpen]"
    class="group"
    @pointerenter="document.hovered = block.id"
    @pointerleave="document.hovered = null"
  >
    <button class="row" :aria-expanded="isOpen" @click="toggled.set(block.id, !isOpen)">
      <FamilyIcon :family="declaration.family" />
      <strong class="grow truncate">{{ title }}</strong>
      <ChevronRight :size="14" class="muted" :class="{ turned: isOpen }" aria-hidden="true" />
    </button>
    <template v-if="isOpen">
      <ParameterField
        v-for="parameter in declaration.parameters"
        :key="parameter.name"
        :block="block"
        :parameter="parameter"
        brief
      />
    </template>
    <Summary v-else class="small gist" :text="declaration.help.summary" brief />
  </Section>
  <Section v-if="!groups.length">
    <p class="small muted">
      The parameters of all blocks gather here. Select a block for its inputs and its formula.
    </p>
  </Section>
</template>

<style scoped>
textarea.input {
  min-height: 0;
  margin-block: -10px -2px;
}

.group {
  gap: 8px;
}

.gist {
  margin-top: -5px;
}

.turned {
  rotate: 90deg;
}
</style>
