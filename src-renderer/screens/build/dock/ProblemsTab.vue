<script setup lang="ts">
import { CircleCheck } from '@lucide/vue'
import EmptyState from '../../../components/EmptyState.vue'
import { toneIcons } from '../../../components/tone'
import { OUTPUT } from '../../../editing/graph'
import { useCanvas } from '../../../stores/canvas'
import { useCheck } from '../../../stores/check'
import { useDocument } from '../../../stores/document'
import { toneOf, visit } from '../problems'

const [canvas, check, document] = [useCanvas(), useCheck(), useDocument()]
</script>

<template>
  <ul v-if="check.problems.length" aria-label="Problems">
    <li v-for="(problem, index) in check.problems" :key="index">
      <button class="option" @click="visit(problem)">
        <component
          :is="toneIcons[toneOf(problem)]"
          :size="15"
          :style="{ color: `var(--${toneOf(problem)})` }"
          aria-hidden="true"
        />
        <strong class="truncate">{{ document.titleOf(problem.block ?? OUTPUT) }}</strong>
        <span class="grow">{{ problem.message }}</span>
        <span v-if="problem.block && canvas.used?.has(problem.block) === false" class="small muted"
          >Not wired to the output</span
        >
      </button>
    </li>
  </ul>
  <EmptyState v-else :icon="CircleCheck" title="No problems"
    >The pipeline runs, and fits the budget. Export checks the grader's other limits.</EmptyState
  >
</template>

<style scoped>
ul {
  padding: 6px;
}

strong {
  flex: none;
  width: 180px;
}
</style>
