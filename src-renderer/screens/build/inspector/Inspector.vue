<script setup lang="ts">
import { formatCount } from '#shared/format'
import Callout from '../../../components/Callout.vue'
import CommandButton from '../../../components/CommandButton.vue'
import { OUTPUT, OUTPUT_PORT } from '../../../editing/graph'
import { useCanvas } from '../../../stores/canvas'
import { useDocument } from '../../../stores/document'
import BlockInspector from './BlockInspector.vue'
import InputField from './InputField.vue'
import PipelineInspector from './PipelineInspector.vue'
import Section from './Section.vue'

const [canvas, document] = [useCanvas(), useDocument()]
</script>

<template>
  <aside id="inspector" aria-label="Inspector">
    <h2 class="visually-hidden">Inspector</h2>
    <BlockInspector
      v-if="document.selectedBlock"
      :key="`${document.id} ${document.selectedBlock.id}`"
      :block="document.selectedBlock"
    />
    <Section v-else-if="document.selection.length > 1">
      <strong
        >{{ formatCount(document.selection.filter((id) => id !== OUTPUT).length, 'block') }} selected</strong
      >
      <div class="several">
        <CommandButton id="copy">Copy</CommandButton>
        <CommandButton id="duplicate">Duplicate</CommandButton>
        <CommandButton id="bypass">Bypass</CommandButton>
        <CommandButton id="delete">Delete</CommandButton>
      </div>
    </Section>
    <Section v-else-if="document.selection.length === 1">
      <strong>Output</strong>
      <p class="muted">The estimate that is submitted. Only its last layer is scored.</p>
      <Callout
        v-for="{ message } in canvas.problems.get(OUTPUT)"
        :key="message"
        tone="danger"
        class="small"
        >{{ message }}</Callout
      >
      <InputField :block="OUTPUT" :port="OUTPUT_PORT" />
    </Section>
    <PipelineInspector v-else :key="document.id" />
  </aside>
</template>

<style scoped>
aside {
  position: relative;
  overflow: hidden auto;
}

/* Fields that read as text until they are pointed at. */
aside :deep(:is(.heading, .quiet)) {
  width: calc(100% + 12px);
  margin-inline: -6px;
  padding-inline: 5px;
}

aside :deep(:is(.heading, .quiet):not(:hover, :focus)) {
  border-color: transparent;
}

aside :deep(.heading) {
  margin-top: -4px;
  font-size: 15px;
  font-weight: 600;
  text-overflow: ellipsis;
}

aside :deep(.row > .heading) {
  margin-block: -2px;
}

.several {
  display: grid;
  justify-items: start;
  margin-left: -10px;
}
</style>
