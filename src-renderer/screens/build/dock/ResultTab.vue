<script setup lang="ts">
import { ChartLine, Play, RotateCw } from '@lucide/vue'
import { defineAsyncComponent } from 'vue'
import ScoreSummary from '../../../charts/ScoreSummary.vue'
import { runCommand } from '../../../commands/registry'
import Button from '../../../components/Button.vue'
import Callout from '../../../components/Callout.vue'
import EmptyState from '../../../components/EmptyState.vue'
import ProgressBar from '../../../components/ProgressBar.vue'
import { mlpsLabel } from '../../../frame/labels'
import { useCheck } from '../../../stores/check'
import { useConditions } from '../../../stores/conditions'
import { useJobs } from '../../../stores/jobs'
import { useResult } from '../../../stores/result'

const LayerChart = defineAsyncComponent(() => import('./LayerChart.vue'))
const [check, conditions, jobs, result] = [useCheck(), useConditions(), useJobs(), useResult()]
</script>

<template>
  <div class="result">
    <Callout v-if="result.job?.state === 'failed'" class="failure" tone="danger" role="alert">
      The run failed. {{ result.job.error }}
      <template #actions
        ><Button small :icon="RotateCw" @click="jobs.retry(result.job.id)">Retry</Button></template
      >
    </Callout>
    <div v-if="result.score" class="scored" :class="{ stale: result.standing === 'out-of-date' }">
      <div class="summary" tabindex="0"><ScoreSummary :score="result.score" /></div>
      <LayerChart class="grow chart" :score="result.score" />
    </div>
    <EmptyState
      v-else-if="result.job && result.job.state !== 'failed'"
      :title="`Scoring ${result.job.title}`"
    >
      {{ result.job.progress.label }}
      <template #actions
        ><ProgressBar class="bar" label="Run" :fraction="result.job.progress.fraction"
      /></template>
    </EmptyState>
    <EmptyState v-else :icon="ChartLine" title="No score yet">
      {{
        check.blocked ??
        `Run it on ${mlpsLabel(conditions.current.suite.mlps)}, and see at which layer it errs.`
      }}
      <template v-if="!check.blocked" #actions>
        <Button :icon="Play" @click="runCommand('run')">Score this pipeline</Button>
      </template>
    </EmptyState>
  </div>
</template>

<style scoped>
.result {
  display: flex;
  flex-direction: column;
  height: 100%;
}

.failure {
  margin: 10px 14px 0;
}

.scored {
  display: flex;
  flex: 1;
  min-height: 0;
}

.scored > .summary {
  flex: none;
  width: clamp(290px, 32%, 360px);
  padding: 12px 14px;
  overflow: auto;
  border-right: 1px solid var(--border);
}

.stale > .chart {
  filter: grayscale(1);
}

.bar {
  width: 240px;
}
</style>
