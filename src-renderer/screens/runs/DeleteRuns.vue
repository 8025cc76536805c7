<!-- Deletes the selected runs that are in view, after naming them. The pinned baseline always stays. -->
<script setup lang="ts">
import { ref, shallowRef } from 'vue'
import type { RunSummary } from '#shared/api/runs'
import { UserError } from '#shared/errors'
import { formatCount } from '#shared/format'
import { api } from '../../bridge'
import RunName from '../../charts/RunName.vue'
import Button from '../../components/Button.vue'
import Dialog from '../../components/Dialog.vue'
import { offerUndo } from '../../stores/deletions'
import { useRuns } from '../../stores/runs'

const MOST_NAMED = 200

const { rows } = defineProps<{ rows: RunSummary[] }>()
const runs = useRuns()
const isOpen = ref(false)
/** As they were when the question was asked, whatever ends or is selected meanwhile. */
const doomed = shallowRef<RunSummary[]>([])
const spared = ref('')

function ask(): void {
  const selected = new Set(runs.selectedIds)
  const listed = rows.filter(({ id }) => selected.has(id))
  const hidden = runs.selected.length - listed.length
  doomed.value = listed.filter(({ id }) => id !== runs.baselineId)
  spared.value = [
    doomed.value.length < listed.length && `The baseline, #${runs.baselineId}, stays until you unpin it.`,
    hidden > 0 && `The filter hides ${formatCount(hidden, 'selected run')}, which will stay.`,
  ]
    .filter(Boolean)
    .join(' ')
  if (doomed.value.length === 0) throw new UserError(spared.value)
  isOpen.value = true
}

async function remove(): Promise<void> {
  isOpen.value = false
  const ids = doomed.value.map(({ id }) => id)
  offerUndo(await api.deleteRuns({ ids }))
}

defineExpose({ ask })
</script>

<template>
  <Dialog v-model:open="isOpen" :title="`Delete ${formatCount(doomed.length, 'run')}?`" :width="440">
    <div class="stack">
      <ul aria-label="Runs to delete">
        <li v-for="run in doomed.slice(0, MOST_NAMED)" :key="run.id"><RunName :run="run" /></li>
        <li v-if="doomed.length > MOST_NAMED">and {{ doomed.length - MOST_NAMED }} more</li>
      </ul>
      <p v-if="spared">{{ spared }}</p>
      <p class="muted">Their children pass to their parents. You can undo this.</p>
    </div>
    <template #actions>
      <Button @click="isOpen = false">Cancel</Button>
      <Button variant="danger" @click="remove">Delete</Button>
    </template>
  </Dialog>
</template>

<style scoped>
ul {
  max-height: 240px;
  overflow: auto;
  line-height: 24px;
}
</style>
