<script setup lang="ts">
import { computed, onActivated, ref } from 'vue'
import { hasEnded } from '#shared/api/jobs'
import { api, onEngineEvent } from '../../bridge'
import Callout from '../../components/Callout.vue'
import JobStatus from '../../components/JobStatus.vue'
import Panel from '../../components/Panel.vue'
import Screen from '../../components/Screen.vue'
import Tabs from '../../components/Tabs.vue'
import { useAnswer } from '../../stores/answer'
import { useJobs } from '../../stores/jobs'
import { useRuns } from '../../stores/runs'
import { useSetting } from '../../stores/settings'
import BakePanel from './BakePanel.vue'
import Cluster from './Cluster.vue'
import Datasets from './Datasets.vue'
import Imports from './Imports.vue'
import Networks from './Networks.vue'
import TruthTable from './TruthTable.vue'
import UnfinishedBakes from './UnfinishedBakes.vue'

const [jobs, runs] = [useJobs(), useRuns()]
const tab = useSetting<'truth' | 'datasets' | 'networks' | 'imports' | 'cluster'>('data.tab', 'truth')

const bake = computed(() => jobs.ofKind('bake').find((job) => !hasEnded(job)) ?? jobs.latest('bake'))
const changes = ref(0)
onActivated(() => changes.value++)
// A deletion that is undone.
onEngineEvent((event) => event.type === 'runs' && changes.value++)

// Any job may have baked truth, and so may the command line while another screen was shown.
const { answer: held, error } = useAnswer(
  () => [changes.value, jobs.all.findLast(hasEnded)?.id, bake.value?.state, bake.value?.result?.mlps.length],
  async () => ({
    truths: await api.listTruths({}),
    datasets: await api.listDatasets({}),
    networks: await api.listWeights({}),
    unfinished: await api.listUnfinishedBakes({}),
  }),
)
const revision = computed(() =>
  String(held.value?.truths.flatMap(({ entries }) => entries).reduce((sum, { samples }) => sum + samples, 0)),
)
const imported = computed(() => runs.all.filter(({ source }) => source !== 'pipeline'))
const tabs = computed(
  () =>
    [
      { value: 'truth', label: 'Ground truth' },
      { value: 'datasets', label: 'Datasets', count: held.value?.datasets.length },
      { value: 'networks', label: 'Your networks', count: held.value?.networks.length },
      { value: 'imports', label: 'Imports', count: imported.value.length },
      { value: 'cluster', label: 'Cluster' },
    ] as const,
)
</script>

<template>
  <Screen title="Data" subtitle="MLPs, their ground truth, and what you bring from the contest">
    <div class="layout">
      <BakePanel :revision="revision" @write="tab = 'datasets'" />
      <div class="stack main">
        <JobStatus v-if="bake?.state !== 'stopped'" :job="bake" />
        <UnfinishedBakes
          v-if="held && (!bake || hasEnded(bake))"
          :bakes="held.unfinished"
          @forgot="changes++"
        />

        <Callout v-if="error" tone="danger">{{ error }}</Callout>
        <Panel flush class="grow">
          <Tabs v-model="tab" class="tabs" label="Data" :tabs="tabs">
            <template #truth
              ><div class="page"><TruthTable v-if="held" :suites="held.truths" @deleted="changes++" /></div
            ></template>
            <template #datasets
              ><div class="page"><Datasets v-if="held" :entries="held.datasets" @forgot="changes++" /></div
            ></template>
            <template #networks
              ><div class="page"><Networks v-if="held" :entries="held.networks" @forgot="changes++" /></div
            ></template>
            <template #imports
              ><div class="page"><Imports :imported="imported" /></div
            ></template>
            <template #cluster
              ><div class="page"><Cluster /></div
            ></template>
          </Tabs>
        </Panel>
      </div>
    </div>
  </Screen>
</template>

<style scoped>
.layout {
  display: grid;
  grid-template: minmax(0, 1fr) / 320px minmax(0, 1fr);
  gap: 12px;
  height: 100%;
}

.tabs {
  height: 100%;
}

.page {
  display: flex;
  flex-direction: column;
  min-height: 100%;
}

/* What the tabs share. */
.page :deep(.toolbar) {
  padding: 10px 12px;
  border-bottom: 1px solid var(--border);
}

.page :deep(td .actions) {
  justify-content: flex-end;
  gap: 4px;
}

/* The column that takes what room is left. */
.page :deep(td.name) {
  width: 100%;
  max-width: 0;
}

.page :deep(td) {
  height: 38px;
}
</style>
