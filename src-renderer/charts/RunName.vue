<!-- A run's glyph, number and name. Hovering it lights the run up everywhere. -->
<script setup lang="ts">
import { onBeforeUnmount } from 'vue'
import { useFocus } from '../stores/focus'
import { runStyle } from './palette'
import Swatch from './Swatch.vue'

const { run } = defineProps<{ run: { id: number; name: string } }>()
const focus = useFocus()

function leave(): void {
  if (focus.hoveredRunId === run.id) focus.hoveredRunId = null
}

onBeforeUnmount(leave)
</script>

<template>
  <span class="run-name" @pointerenter="focus.hoveredRunId = run.id" @pointerleave="leave">
    <Swatch :mark="{ kind: 'dots', ...runStyle(run.id) }" />
    <span class="number muted">#{{ run.id }}</span>
    <span class="truncate" :title="run.name">{{ run.name }}</span>
  </span>
</template>

<style scoped>
.run-name {
  display: inline-flex;
  align-items: center;
  gap: 6px;
  min-width: 0;
  max-width: 100%;
  vertical-align: bottom;
}
</style>
