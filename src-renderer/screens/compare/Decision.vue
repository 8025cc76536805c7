<!-- "Run until decided", as it goes and once it has ended. -->
<script setup lang="ts">
import { X } from '@lucide/vue'
import { computed } from 'vue'
import { hasEnded, type JobOf } from '#shared/api/jobs'
import Chart from '../../charts/Chart.vue'
import { decisionLooks } from '../../charts/figures/ratios'
import Button from '../../components/Button.vue'
import JobStatus from '../../components/JobStatus.vue'
import Panel from '../../components/Panel.vue'
import Verdict from '../../components/Verdict.vue'
import { useRuns } from '../../stores/runs'

const { job } = defineProps<{ job: JobOf<'decide'> }>()
defineEmits<{ close: [] }>()
const runs = useRuns()
const figure = computed(() => job.result && decisionLooks(job.result))
</script>

<template>
  <Panel title="Run until decided" :subtitle="job.title">
    <template #actions
      ><Button v-if="hasEnded(job)" variant="ghost" small :icon="X" label="Close" @click="$emit('close')"
    /></template>
    <div class="stack">
      <JobStatus :job="job" />
      <template v-if="job.result && figure">
        <Verdict :pairing="job.result.pairing">
          <Button v-if="job.result.runIds" @click="runs.compare(job.result.runIds)"
            >Compare its two runs</Button
          >
        </Verdict>
        <div class="looks" :style="{ height: `${160 + 20 * job.result.looks.length}px` }">
          <Chart :figure="figure" :source="{ Comparison: job.title }" captioned />
        </div>
      </template>
    </div>
  </Panel>
</template>

<style scoped>
.looks {
  margin: -6px -14px -14px;
}
</style>
