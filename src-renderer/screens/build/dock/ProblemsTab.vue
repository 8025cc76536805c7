<script setup lang="ts">
import { CircleCheck } from '@lucide/vue'
import type { Problem } from '#shared/pipeline/validate'
import EmptyState from '../../../components/EmptyState.vue'
import { toneIcons } from '../../../components/tone'
import { OUTPUT } from '../../../editing/graph'
import { useCheck } from '../../../stores/check'
import { useDocument } from '../../../stores/document'
import { focusField } from '../inspector/focus'

const [check, document] = [useCheck(), useDocument()]

async function visit(problem: Problem): Promise<void> {
  document.selection = [problem.block ?? OUTPUT]
  await focusField(problem)
}
</script>

<template>
  <ul v-if="check.problems.length" aria-label="Problems">
    <li v-for="(problem, index) in check.problems" :key="index">
      <button class="option" @click="visit(problem)">
        <component
          :is="toneIcons[problem.harmless ? 'warning' : 'danger']"
          :size="15"
          :style="{ color: `var(--${problem.harmless ? 'warning' : 'danger'})` }"
          aria-hidden="true"
        />
        <strong class="truncate">{{ document.titleOf(problem.block ?? OUTPUT) }}</strong>
        <span class="grow">{{ problem.message }}</span>
        <span v-if="problem.harmless" class="small muted">Not wired to the output</span>
      </button>
    </li>
  </ul>
  <EmptyState v-else :icon="CircleCheck" title="No problems">The pipeline is ready to run.</EmptyState>
</template>

<style scoped>
ul {
  padding: 6px;
}

strong {
  width: 180px;
}
</style>
