<script setup lang="ts">
import katex from 'katex'
import 'katex/dist/katex.min.css'
import { useTemplateRef, watchPostEffect } from 'vue'
import { stacked } from './latex'

const props = defineProps<{ latex: string }>()
const element = useTemplateRef('element')

watchPostEffect(() => {
  if (element.value) katex.render(stacked(props.latex), element.value, { throwOnError: false })
})
</script>

<template>
  <div ref="element" class="formula" tabindex="0" role="group" aria-label="Formula" />
</template>

<style scoped>
.formula {
  padding: 10px 12px;
  overflow-x: auto;
  border-radius: var(--radius);
  background: var(--surface-sunken);
  font-size: 12px;
  line-height: 2;
}

.formula :deep(.katex) {
  line-height: 2;
}
</style>
