<script setup lang="ts">
import { FileText, GitCompareArrows } from '@lucide/vue'
import { computed, ref, watch } from 'vue'
import { experimentLimits } from '#shared/api/experiments'
import { describeBasis, type TimeChoice } from '#shared/contest/basis'
import { api } from '../../bridge'
import ChartCard from '../../charts/ChartCard.vue'
import { errorOverlay } from '../../charts/figures/error-by-layer'
import { frontier } from '../../charts/figures/frontier'
import { runLabel } from '../../charts/figures/parts'
import { ratioByLayer } from '../../charts/figures/ratio-by-layer'
import { pairedRatios } from '../../charts/figures/ratios'
import Button from '../../components/Button.vue'
import Callout from '../../components/Callout.vue'
import EmptyState from '../../components/EmptyState.vue'
import Screen from '../../components/Screen.vue'
import Segmented from '../../components/Segmented.vue'
import Select from '../../components/Select.vue'
import Verdict from '../../components/Verdict.vue'
import { roundTitle } from '../../frame/labels'
import { useAnswer } from '../../stores/answer'
import { useJobs } from '../../stores/jobs'
import { navigate } from '../../stores/navigation'
import { useRuns } from '../../stores/runs'
import { useSetting } from '../../stores/settings'
import { saveReport } from '../runs/save'
import ComparedRuns from './ComparedRuns.vue'
import DecideButton from './DecideButton.vue'
import Decision from './Decision.vue'
import Differences from './Differences.vue'
import FreshButton from './FreshButton.vue'
import KillTests from './KillTests.vue'
import SourceChanges from './SourceChanges.vue'

const MOST_LISTED = 200
const BY_LAYER = [
  { value: 'mse', label: 'MSE' },
  { value: 'ratio', label: 'Ratio' },
] as const
const TIMES = [
  { value: 'recorded', label: 'As recorded' },
  { value: 'estimated', label: 'Estimated from calls' },
] as const

const [runs, jobs] = [useRuns(), useJobs()]
const byLayer = useSetting<'mse' | 'ratio'>('compare.byLayer', 'mse')
const ids = computed(() => runs.compared.map(({ id }) => id))

const time = ref<TimeChoice>('recorded')
watch(
  () => ids.value.toSorted().join(),
  () => (time.value = 'recorded'),
)

const { answer, error } = useAnswer(
  // A renamed run changes the verdict's words.
  () =>
    ids.value.length > 1
      ? { runIds: ids.value, time: time.value, names: runs.compared.map(({ name }) => name) }
      : null,
  ({ runIds, time }) => api.compare({ runIds, time }),
)
/** An answer about other runs is not shown while the next is awaited. */
const shown = computed(() => (answer.value?.runIds.join() === ids.value.join() ? answer.value : null))
const headline = computed(() => {
  const { pairings, leaderId, verdict } = shown.value!
  return { outcome: pairings.find(({ runId }) => runId === leaderId)!.outcome, verdict }
})
const source = computed(() => {
  const { runs } = shown.value!
  return { Runs: runs.map(runLabel).join(', '), Round: roundTitle(runs[0].roundLabel) }
})
const canChooseTime = computed(
  () => time.value === 'estimated' || ['measured', 'mixed'].includes(shown.value?.basis.time ?? ''),
)
const canRunFresh = computed(
  () => shown.value?.runs.some(({ fitted }) => fitted) && shown.value.runs.every(({ request }) => request),
)

const figures = computed(() => {
  if (!shown.value) return null
  const { runs: full, pairings } = shown.value
  return {
    ratios: pairedRatios(
      full[0],
      pairings.map((pairing, index) => ({ run: full[index + 1], pairing })),
    ),
    layers: (byLayer.value === 'ratio' ? ratioByLayer : errorOverlay)(full),
    frontier: frontier({ roundLabel: full[0].roundLabel, runs: full }),
  }
})

const addable = computed(() => {
  const round = runs.compared.at(0)?.roundLabel
  const others = runs.all.filter(
    ({ id, roundLabel }) => !ids.value.includes(id) && roundLabel === (round ?? roundLabel),
  )
  return [
    { value: 0, label: 'Add a run…', disabled: true },
    ...others.slice(0, MOST_LISTED).map((run) => ({ value: run.id, label: runLabel(run) })),
  ]
})

/** The newest run, and the last one before it that differs from it, on the same MLPs. */
const latestPair = computed(() => {
  const [last, ...earlier] = runs.all
  const before = earlier.find(
    ({ roundLabel, suiteLabel, correctedScore }) =>
      roundLabel === last.roundLabel &&
      suiteLabel === last.suiteLabel &&
      correctedScore !== last.correctedScore,
  )
  return before && [before.id, last.id]
})

/** The last "Run until decided" belongs to the comparison that started it, and to that of its own two runs. */
const started = useSetting<{ jobId: number; runIds: number[] } | null>('compare.decision', null)
const decision = computed(() => {
  const job = jobs.find('decide', started.value?.jobId)
  const isShown = (runIds?: readonly number[] | null): boolean => runIds?.join() === ids.value.join()
  return job && (isShown(started.value?.runIds) || isShown(job.result?.runIds)) ? job : undefined
})
</script>

<template>
  <Screen title="Compare" :subtitle="roundTitle(runs.compared.at(0)?.roundLabel ?? '')">
    <template #actions>
      <Select
        :key="ids.join()"
        class="add"
        aria-label="Add a run"
        :model-value="0"
        :options="addable"
        :disabled="addable.length === 1 || ids.length >= experimentLimits.comparedRuns"
        @update:model-value="runs.compare([...ids, $event!])"
      />
      <template v-if="shown">
        <DecideButton :runs="shown.runs" :leader-id="shown.leaderId" @started="started = $event" />
        <Button :icon="FileText" @click="saveReport(runs.compared, ids[0])">Report</Button>
      </template>
    </template>
    <div class="stack page">
      <Verdict v-if="shown" :pairing="headline">
        <FreshButton v-if="canRunFresh" :key="ids.join()" :contenders="ids" />
      </Verdict>
      <Callout v-if="error" tone="warning" role="alert">{{ error }}</Callout>
      <div v-if="shown || canChooseTime" class="row small">
        <p class="grow muted" data-testid="basis">{{ shown && describeBasis(shown.basis) }}</p>
        <Segmented v-if="canChooseTime" v-model="time" label="Unmetered time" :options="TIMES" />
      </div>
      <ComparedRuns v-if="ids.length" :on-basis="shown?.runs" />
      <Decision v-if="decision" :job="decision" @close="started = null" />
      <div v-if="shown && figures" class="grid" :class="{ many: shown.runs.length > 3 }">
        <Differences
          :key="shown.runIds.join()"
          class="settings"
          :settings="shown.settings"
          :runs="shown.runs"
        />
        <ChartCard class="ratios" :figure="figures.ratios" :source="source" @open-run="runs.show" />
        <SourceChanges
          v-if="shown.sourceChanges.length"
          class="wide"
          :changes="shown.sourceChanges"
          :baseline-id="shown.runIds[0]"
        />
        <ChartCard class="tall" :figure="figures.layers" :source="source">
          <template #actions
            ><Segmented v-model="byLayer" label="Show by layer" :options="BY_LAYER"
          /></template>
        </ChartCard>
        <ChartCard class="tall frontier" :figure="figures.frontier" :source="source" @open-run="runs.show" />
        <KillTests class="wide" :tests="shown.killTests" :runs="shown.runs" />
      </div>
      <EmptyState
        v-else-if="ids.length < 2 && runs.isLoaded"
        class="grow"
        :icon="GitCompareArrows"
        :title="ids.length ? 'Add a second run' : 'Is it really better?'"
      >
        Two to six runs are set side by side and paired by MLP, so that you learn whether a gap is more than
        noise.
        <template #actions>
          <Button v-if="latestPair" variant="primary" @click="runs.compare(latestPair)"
            >Compare #{{ latestPair[1] }} with #{{ latestPair[0] }}</Button
          >
          <Button @click="navigate('runs')">Go to the runs</Button>
        </template>
      </EmptyState>
    </div>
  </Screen>
</template>

<style scoped>
.add {
  width: 180px;
}

.page {
  min-height: 100%;
}

.grid {
  display: grid;
  grid-template-columns: repeat(2, minmax(0, 1fr));
  gap: 12px;
}

.ratios {
  min-height: 240px;
}

.tall,
.many .ratios {
  min-height: 380px;
}

.wide,
.many .settings,
.many .frontier {
  grid-column: span 2;
}
</style>
