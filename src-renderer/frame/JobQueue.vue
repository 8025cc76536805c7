<script setup lang="ts">
import { CircleAlert, CircleCheck, CircleSlash, Clock, LoaderCircle, RotateCw, Square } from '@lucide/vue'
import { computed } from 'vue'
import { hasEnded } from '#shared/api/jobs'
import Button from '../components/Button.vue'
import ProgressBar from '../components/ProgressBar.vue'
import { useJobs } from '../stores/jobs'
import { formatWhen } from './when'

const jobs = useJobs()
const ended = computed(() => jobs.all.filter((job) => hasEnded(job) && !job.isCleared).toReversed())

const states = {
  queued: { icon: Clock, colour: 'text-muted' },
  running: { icon: LoaderCircle, colour: 'accent' },
  done: { icon: CircleCheck, colour: 'good' },
  failed: { icon: CircleAlert, colour: 'danger' },
  stopped: { icon: CircleSlash, colour: 'text-muted' },
}
</script>

<template>
  <div class="row">
    <h2 class="grow">Queue</h2>
    <Button v-if="ended.length" variant="ghost" small @click="jobs.clearEnded()">Clear ended</Button>
  </div>
  <p v-if="!jobs.waiting.length && !ended.length" class="muted">
    Runs, sweeps and bakes wait here, and go one at a time.
  </p>
  <ul>
    <li v-for="job in [...jobs.waiting, ...ended]" :key="job.id" class="row">
      <component
        :is="states[job.state].icon"
        :size="16"
        :style="{ color: `var(--${states[job.state].colour})` }"
        aria-hidden="true"
      />
      <div class="grow">
        <p class="row">
          <span class="grow truncate">{{ job.title }}</span>
          <span v-if="hasEnded(job)" class="small muted">{{ formatWhen(job.createdAt) }}</span>
        </p>
        <p class="small muted">
          {{ job.error ?? (job.state === 'stopped' ? 'Stopped' : job.progress.label) }}
        </p>
        <ProgressBar v-if="job.state === 'running'" :label="job.title" :fraction="job.progress.fraction" />
      </div>
      <Button v-if="!hasEnded(job)" small :icon="Square" @click="jobs.stop(job.id)">Stop</Button>
      <Button v-else-if="job.state !== 'done'" small :icon="RotateCw" @click="jobs.retry(job.id)"
        >Retry</Button
      >
    </li>
  </ul>
</template>

<style scoped>
ul {
  max-height: 50vh;
  margin-top: 4px;
  overflow: auto;
}

.track {
  margin-top: 4px;
}

li {
  gap: 10px;
  padding: 8px 0;
  overflow-wrap: anywhere;

  & + & {
    border-top: 1px solid var(--border);
  }
}
</style>
