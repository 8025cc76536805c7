<script setup lang="ts">
import { computed } from 'vue'
import type { ExportPlan } from '#shared/api/interop'
import { formatBytes } from '#shared/format'
import Callout from '../../components/Callout.vue'
import Panel from '../../components/Panel.vue'
import ShellCommand from '../../components/ShellCommand.vue'

const { plan } = defineProps<{ plan: ExportPlan }>()
const contents = computed(() =>
  plan.archive.map(({ name, bytes }) => `${name} (${formatBytes(bytes)})`).join(', '),
)
</script>

<template>
  <Panel :title="plan.notForSubmission ? 'Score it' : 'Submit'" subtitle="In the exported folder">
    <Callout v-if="plan.notForSubmission" class="why small">{{ plan.notForSubmission }}</Callout>
    <ol class="stack">
      <li v-for="{ purpose, command } in plan.commands" :key="purpose">
        <p class="small muted">{{ purpose }}</p>
        <ShellCommand :command="command" />
      </li>
    </ol>
    <p class="small muted contents">The archive holds {{ contents }}, and nothing else.</p>
  </Panel>
</template>

<style scoped>
ol {
  gap: 8px;
}

li p {
  margin-bottom: 2px;
}

.why {
  margin-bottom: 12px;
}

.contents {
  margin-top: 12px;
}
</style>
