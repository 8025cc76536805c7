<script setup lang="ts">
import { Undo2 } from '@lucide/vue'
import { shallowRef } from 'vue'
import { DELETIONS_KEPT_DAYS, type Deletion } from '#shared/api/workspace'
import { api } from '../bridge'
import Button from '../components/Button.vue'
import Dialog from '../components/Dialog.vue'
import { undoDeletion } from '../stores/deletions'
import { overlays } from '../stores/overlays'
import { formatWhen } from './when'

const deletions = shallowRef<Deletion[]>()

async function load(): Promise<void> {
  deletions.value = await api.listDeletions({})
}
void load()
</script>

<template>
  <Dialog v-model:open="overlays.deletions" title="Recently deleted" :width="560">
    <p class="muted">Deleted runs, sweeps, drafts and truth wait here for {{ DELETIONS_KEPT_DAYS }} days.</p>
    <ul>
      <li v-for="{ id, label, deletedAt } in deletions" :key="id" class="row">
        <span class="grow label">{{ label }}</span>
        <span class="small muted when">{{ formatWhen(deletedAt) }}</span>
        <Button small :icon="Undo2" @click="undoDeletion(id).then(load)">Bring back</Button>
      </li>
      <li v-if="deletions?.length === 0">Nothing has been deleted.</li>
    </ul>
  </Dialog>
</template>

<style scoped>
ul {
  margin-top: 12px;
}

li {
  padding: 8px 0;
  border-top: 1px solid var(--border);
}

.label {
  overflow-wrap: anywhere;

  &::first-letter {
    text-transform: uppercase;
  }
}

.when {
  flex: none;
}
</style>
