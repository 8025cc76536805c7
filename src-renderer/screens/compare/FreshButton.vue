<!-- Scores the contenders on fresh MLPs, and opens the comparison of those runs. -->
<script setup lang="ts">
import { Sprout } from '@lucide/vue'
import { computed, ref, watch } from 'vue'
import type { FreshRequest } from '#shared/api/experiments'
import { hasEnded } from '#shared/api/jobs'
import Button from '../../components/Button.vue'
import { useIsShown } from '../../stores/answer'
import { useJobs } from '../../stores/jobs'
import { useRuns } from '../../stores/runs'
import { toast } from '../../stores/toasts'

const { contenders } = defineProps<{ contenders: FreshRequest['contenders'] }>()
const [jobs, runs, isShown] = [useJobs(), useRuns(), useIsShown()]
const jobId = ref<number>()
const job = computed(() => jobs.find('fresh', jobId.value))
const isWaiting = computed(() => job.value && !hasEnded(job.value))

async function start(): Promise<void> {
  jobId.value = (await jobs.start('startFreshRuns', { contenders })) ?? jobId.value
}

watch(
  () => (job.value?.state === 'done' ? job.value.result!.runIds : undefined),
  (runIds) => {
    if (!runIds) return
    const run = (): void => runs.compare(runIds)
    if (isShown.value) run()
    else toast('The runs on fresh MLPs are stored.', { tone: 'good', action: { title: 'Compare', run } })
  },
)
</script>

<template>
  <Button small :icon="Sprout" :blocked="isWaiting ? 'They are being scored.' : null" @click="start">{{
    isWaiting ? 'Scoring on fresh MLPs…' : 'Judge on fresh MLPs'
  }}</Button>
</template>
