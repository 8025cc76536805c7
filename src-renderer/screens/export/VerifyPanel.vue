<script setup lang="ts">
import { ShieldCheck } from '@lucide/vue'
import { computed, useTemplateRef } from 'vue'
import { hasEnded } from '#shared/api/jobs'
import { firstMlpOf } from '#shared/contest/suite'
import Badge from '../../components/Badge.vue'
import Button from '../../components/Button.vue'
import JobStatus from '../../components/JobStatus.vue'
import Panel from '../../components/Panel.vue'
import { useConditions } from '../../stores/conditions'
import { useDocument } from '../../stores/document'
import { useJobs } from '../../stores/jobs'
import HarnessOffer from './HarnessOffer.vue'
import StateIcon from './StateIcon.vue'

/** `stamp` is that of the plan on show, and `isPending` says that a newer one is awaited. */
const { stamp } = defineProps<{ blocked: string | null; stamp: string; isPending: boolean }>()
const [conditions, document, jobs] = [useConditions(), useDocument(), useJobs()]
const job = computed(() => jobs.own('verify').at(-1))
/** Readings of any other export are not shown. */
const result = computed(() => (job.value?.result?.stamp === stamp ? job.value.result : null))

const offer = useTemplateRef('offer')
const obstacle = computed(() => {
  if (offer.value?.isMissing) return 'It needs the official harness.'
  return job.value && !hasEnded(job.value) ? 'It is under way.' : null
})

/** One MLP is enough, since a design does the same work on each. */
async function verify(): Promise<void> {
  const suite = firstMlpOf(conditions.current.suite)
  await jobs.start('startVerify', { ...conditions.current, suite, pipeline: document.pipeline })
}
</script>

<template>
  <Panel title="Official harness">
    <template #actions>
      <Badge v-if="job?.result && !result">Changed since the last check</Badge>
      <Badge v-else-if="result && !isPending" :tone="result.passed ? 'good' : 'danger'">{{
        result.passed ? 'Verified' : 'Do not submit'
      }}</Badge>
      <Button small :icon="ShieldCheck" :blocked="blocked ?? obstacle" @click="verify">Verify</Button>
    </template>
    <HarnessOffer ref="offer">
      <table v-if="result" class="table readings">
        <thead>
          <tr>
            <th>On {{ result.mlps[0].name }}</th>
            <th class="number">Whetstone</th>
            <th class="number">whest {{ result.harness.whestbench }}</th>
          </tr>
        </thead>
        <tbody>
          <template v-for="reading in result.readings" :key="reading.title">
            <tr>
              <td>
                <span class="row name"><StateIcon :state="reading.state" />{{ reading.title }}</span>
              </td>
              <td class="number small">{{ reading.ours }}</td>
              <td class="number small">{{ reading.theirs }}</td>
            </tr>
            <tr v-if="reading.note">
              <td colspan="3" class="small note">{{ reading.note }}</td>
            </tr>
          </template>
        </tbody>
      </table>
      <JobStatus v-else-if="job && job.state !== 'done'" :job="job" />
      <p v-else class="muted">
        Verify runs the archive under the real <code>whest</code> on one MLP, and sets its FLOPs, times and
        MSE beside ours.
      </p>
    </HarnessOffer>
  </Panel>
</template>

<style scoped>
.readings {
  margin: -8px 0;
}

.readings :is(th, td) {
  position: static;
  height: 27px;
  padding: 0;
  border: 0;
}

.readings .number {
  padding-left: 8px;
}

.name {
  white-space: nowrap;
}

.readings .note {
  padding: 0 0 4px 24px;
  overflow-wrap: anywhere;
}
</style>
