<script setup lang="ts">
import { CodeXml } from '@lucide/vue'
import { watchDebounced } from '@vueuse/core'
import { ref } from 'vue'
import { messageOf } from '#shared/errors'
import { api } from '../../../bridge'
import CopyButton from '../../../components/CopyButton.vue'
import EmptyState from '../../../components/EmptyState.vue'
import PythonCode from '../../../components/PythonCode.vue'
import { useCheck } from '../../../stores/check'
import { useConditions } from '../../../stores/conditions'
import { useDocument } from '../../../stores/document'
import { oneAtATime } from '../../../stores/one-at-a-time'

const [check, conditions, document] = [useCheck(), useConditions(), useDocument()]
const printed = ref<{ source?: string; fault?: string }>({})

const print = oneAtATime(async () => {
  printed.value = await api
    .python({ pipeline: document.pipeline, round: conditions.current.suite.round })
    .catch((error) => ({ fault: messageOf(error) }))
})
void print()
// The meter comes first while a value is dragged.
watchDebounced(
  [() => check.subject, () => check.fingerprint, () => document.pipeline.name, () => document.pipeline.note],
  print,
  { debounce: 150 },
)
</script>

<template>
  <div v-if="printed.source" class="source">
    <PythonCode :source="printed.source" />
    <CopyButton class="copy" :text="printed.source" label="Copy estimator.py" />
  </div>
  <EmptyState v-else-if="printed.fault" :icon="CodeXml" title="No Python yet">{{
    check.blocked ?? printed.fault
  }}</EmptyState>
</template>

<style scoped>
.source {
  position: relative;
  height: 100%;
}

.copy {
  position: absolute;
  top: 8px;
  right: 16px;
}
</style>
