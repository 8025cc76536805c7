<script setup lang="ts">
import { CircleAlert, Cpu, FileText, ListOrdered, Server, Target } from '@lucide/vue'
import { computed } from 'vue'
import { formatCount } from '#shared/format'
import Popover from '../components/Popover.vue'
import ProgressBar from '../components/ProgressBar.vue'
import { useCluster } from '../stores/cluster'
import { useConditions } from '../stores/conditions'
import { connection } from '../stores/connection'
import { useDocument } from '../stores/document'
import { useJobs } from '../stores/jobs'
import { outboxFault } from '../stores/outbox'
import { overlays } from '../stores/overlays'
import { useResult } from '../stores/result'

import JobQueue from './JobQueue.vue'
import { fileName, truthLabel } from './labels'

const [conditions, document, jobs, result] = [useConditions(), useDocument(), useJobs(), useResult()]
const cluster = useCluster()

const backend = computed(() => {
  const { backend } = conditions.current
  const used = result.lastRun?.request?.backend === 'auto' ? result.lastRun.backend : undefined
  return backend === 'auto' && used ? `${used} (auto)` : backend
})
const file = computed(() => {
  if (!document.path) return document.isEdited ? 'Draft kept' : 'No file'
  return fileName(document.path) + (document.isEdited ? ', edits kept as a draft' : ', saved')
})
</script>

<template>
  <footer class="small muted">
    <Popover v-model:open="overlays.queue" label="Queue" :width="400">
      <template #trigger>
        <button class="item queue" :class="{ busy: jobs.current }">
          <ListOrdered :size="13" aria-hidden="true" />
          <template v-if="connection !== 'restored'">No connection</template>
          <template v-else-if="jobs.current">
            <span class="truncate">{{ jobs.current.title }}</span>
            <ProgressBar
              class="bar"
              aria-hidden="true"
              label="Progress"
              :fraction="jobs.current.progress.fraction"
            />
            <span class="truncate number">{{ jobs.current.progress.label }}</span>
            <span v-if="jobs.waiting.length > 1" class="muted number"
              >+{{ jobs.waiting.length - 1 }} queued</span
            >
          </template>
          <template v-else>Queue idle</template>
        </button>
      </template>
      <JobQueue />
    </Popover>
    <strong v-if="outboxFault" class="item lost" role="alert">
      <CircleAlert :size="13" aria-hidden="true" />
      <span class="truncate">Your last edits are not stored yet. {{ outboxFault }}</span>
    </strong>
    <button class="item" data-tip="Ground truth and repeats" @click="overlays.conditions = true">
      <Target :size="13" aria-hidden="true" />
      {{ truthLabel(conditions.current.truth) }}, {{ formatCount(conditions.current.repeats, 'repeat') }}
    </button>
    <button class="item" data-tip="Back end" @click="overlays.conditions = true">
      <Cpu :size="13" aria-hidden="true" /> {{ backend }}
    </button>
    <button
      v-if="cluster.queue"
      class="item"
      :data-tip="`Jobs go to ${cluster.server!.address}`"
      @click="overlays.conditions = true"
    >
      <Server :size="13" aria-hidden="true" /> Cluster
    </button>
    <span v-if="!outboxFault" class="item" :data-tip="document.path ?? undefined"
      ><FileText :size="13" aria-hidden="true" /> {{ file }}</span
    >
  </footer>
</template>

<style scoped>
footer {
  display: flex;
  padding: 0 4px;
  border-top: 1px solid var(--border);
  background: var(--surface-sunken);
  white-space: nowrap;
}

.item {
  display: flex;
  align-items: center;
  gap: 6px;
  padding: 0 8px;

  &:is(button):hover {
    background: var(--hover);
  }
}

.queue {
  min-width: 0;
  margin-right: auto;
}

.busy {
  color: var(--text);
}

.bar {
  flex: none;
  width: 120px;
}

.lost {
  min-width: 0;
  color: var(--danger);
}
</style>
