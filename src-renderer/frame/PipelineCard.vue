<script setup lang="ts">
import { Trophy } from '@lucide/vue'
import { formatPercent } from '#shared/format'
import type { Pipeline } from '#shared/pipeline/file'
import Badge from '../components/Badge.vue'
import PipelineSketch from './PipelineSketch.vue'

defineProps<{ pipeline: Pipeline; utilization?: number; note?: string; isBest?: boolean }>()
</script>

<template>
  <button class="card">
    <PipelineSketch class="sketch" :pipeline="pipeline" />
    <Badge v-if="isBest" class="best" tone="good" :icon="Trophy">Best</Badge>
    <span class="row">
      <strong class="grow truncate">{{ pipeline.name }}</strong>
      <Badge v-if="utilization !== undefined" :tone="utilization > 1 ? 'danger' : undefined">
        C/B {{ formatPercent(utilization) }}
      </Badge>
    </span>
    <span class="note small muted">{{ note }}</span>
  </button>
</template>

<style scoped>
.best {
  position: absolute;
  top: 52px;
  right: 8px;
}

.card {
  position: relative;
  display: flex;
  flex-direction: column;
  gap: 4px;
  width: 100%;
  height: 100%;
  padding-bottom: 12px;
  overflow: hidden;
  border: 1px solid var(--border);
  border-radius: var(--radius-large);
  background: var(--surface);
  transition: border-color var(--quick);

  &:hover {
    border-color: var(--accent);
  }

  > span {
    margin: 0 12px;
  }
}

.sketch {
  width: 100%;
  height: 76px;
  margin-bottom: 6px;
  padding: 6px 12px;
  background: var(--surface-sunken);
}

.note {
  display: -webkit-box;
  overflow: hidden;
  -webkit-box-orient: vertical;
  -webkit-line-clamp: 3;
}
</style>
