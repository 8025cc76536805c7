<!-- Shows its content where a Python has the official harness, and otherwise offers to install it. -->
<script setup lang="ts">
import { Download } from '@lucide/vue'
import { computed, onActivated, ref } from 'vue'
import { hasEnded } from '#shared/api/jobs'
import { WHESTBENCH_VERSION } from '#shared/contest/official'
import { api } from '../../bridge'
import Button from '../../components/Button.vue'
import Callout from '../../components/Callout.vue'
import JobStatus from '../../components/JobStatus.vue'
import { useAnswer } from '../../stores/answer'
import { useJobs } from '../../stores/jobs'

const jobs = useJobs()
const job = computed(() => jobs.latest('install'))
const visits = ref(0)
// The user may have installed it meanwhile.
onActivated(() => visits.value++)
const { answer, error } = useAnswer(
  () => [visits.value, job.value?.state === 'done'],
  async () => ({ harness: await api.findHarness({}) }),
)
defineExpose({ isMissing: computed(() => answer.value?.harness === null || error.value !== null) })
</script>

<template>
  <Callout v-if="error" tone="danger">{{ error }}</Callout>
  <JobStatus v-else-if="answer?.harness === null && job && (job.error || !hasEnded(job))" :job="job" />
  <Callout v-else-if="answer?.harness === null">
    This needs the official harness. Whetstone can put whestbench {{ WHESTBENCH_VERSION }} in a virtual
    environment of its own.
    <template #actions
      ><Button small :icon="Download" @click="jobs.start('startHarnessInstall', {})"
        >Install</Button
      ></template
    >
  </Callout>
  <slot v-else />
</template>
