<script setup lang="ts">
import { computed } from 'vue'
import type { FileEntry } from '#shared/api/interop'
import { submissionCommands } from '#shared/contest/official'
import { formatBytes } from '#shared/format'
import Panel from '../../components/Panel.vue'
import ShellCommand from '../../components/ShellCommand.vue'
import { useConditions } from '../../stores/conditions'

const { archive } = defineProps<{ archive: FileEntry[] }>()
const conditions = useConditions()
const contents = computed(() =>
  archive.map(({ name, bytes }) => `${name} (${formatBytes(bytes)})`).join(', '),
)
</script>

<template>
  <Panel title="Submit" subtitle="In the exported folder">
    <ol class="stack">
      <li v-for="{ purpose, command } in submissionCommands(conditions.round)" :key="purpose">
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

.contents {
  margin-top: 12px;
}
</style>
