<script setup lang="ts">
import type { SourceChange } from '#shared/api/experiments'
import Panel from '../../components/Panel.vue'

defineProps<{ changes: readonly SourceChange[]; baselineId: number }>()
const tags: Record<string, string> = { '+': 'ins', '-': 'del' }
</script>

<template>
  <Panel title="Source" :subtitle="`From #${baselineId}`" flush>
    <div class="scroller" tabindex="0" role="group" aria-label="Changes to the source">
      <section v-for="{ runId, file, patch } in changes" :key="`${runId} ${file}`">
        <p class="small">
          <strong class="mono">{{ file }}</strong> in #{{ runId }}
        </p>
        <div v-if="patch" class="mono lines">
          <component :is="tags[line[0]] ?? 'span'" v-for="(line, index) in patch.split('\n')" :key="index">{{
            line
          }}</component>
        </div>
        <p v-else class="small muted">It is no text, or too much of it changed to show.</p>
      </section>
    </div>
  </Panel>
</template>

<style scoped>
.scroller {
  max-height: 360px;
  padding-bottom: 8px;
  overflow: auto;
}

p {
  padding: 8px 14px 4px;
}

.lines > * {
  display: block;
  padding: 0 14px;
  line-height: 19px;
  text-decoration: none;
  white-space: pre-wrap;
  overflow-wrap: anywhere;
}

ins {
  background: var(--good-soft);
}

del {
  background: var(--danger-soft);
}
</style>
