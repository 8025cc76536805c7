<!-- A job's progress with Stop, or why it did not finish. Once it is done, nothing. -->
<script setup lang="ts">
import { RotateCw, Square } from '@lucide/vue'
import { hasEnded, type Job } from '#shared/api/jobs'
import { useJobs } from '../stores/jobs'
import Button from './Button.vue'
import Callout from './Callout.vue'
import ProgressBar from './ProgressBar.vue'

const { again = 'Retry' } = defineProps<{ job: Job | undefined; again?: string }>()
const jobs = useJobs()
</script>

<template>
  <div v-if="job && !hasEnded(job)" class="status row">
    <span class="truncate label">{{ job.title }}</span>
    <span class="grow truncate small muted number">{{ job.progress.label }}</span>
    <ProgressBar class="bar" :label="job.title" :fraction="job.progress.fraction" />
    <Button small :icon="Square" @click="jobs.stop(job.id)">Stop</Button>
  </div>
  <Callout v-else-if="job && job.state !== 'done'" :tone="job.error ? 'danger' : 'warning'" role="status">
    {{ job.title }} {{ job.error ? `failed. ${job.error}` : 'was stopped.' }}
    <template #actions
      ><Button small :icon="RotateCw" @click="jobs.retry(job.id)">{{ again }}</Button></template
    >
  </Callout>
</template>

<style scoped>
.status {
  flex: none;
  gap: 12px;
  padding: 6px 8px 6px 14px;
  border-radius: var(--radius);
  background: var(--accent-soft);
}

.label {
  max-width: 40%;
  font-weight: 500;
}

.bar {
  flex: 0 1 200px;
}
</style>
