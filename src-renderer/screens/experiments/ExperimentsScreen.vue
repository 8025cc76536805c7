<script setup lang="ts">
import { ChartSpline, Crosshair, Trash2 } from '@lucide/vue'
import { computed, ref, watch } from 'vue'
import type { Sweep } from '#shared/api/experiments'
import { api, onEngineEvent } from '../../bridge'
import { axisNames } from '../../charts/figures/sweep'
import Button from '../../components/Button.vue'
import EmptyState from '../../components/EmptyState.vue'
import JobStatus from '../../components/JobStatus.vue'
import Screen from '../../components/Screen.vue'
import Segmented from '../../components/Segmented.vue'
import { mlpsLabel, roundTitle } from '../../frame/labels'
import { useAnswer } from '../../stores/answer'
import { useCatalogue } from '../../stores/catalogue'
import { useConditions } from '../../stores/conditions'
import { useDocument } from '../../stores/document'
import { useJobs } from '../../stores/jobs'
import { overlays } from '../../stores/overlays'
import { useSetting } from '../../stores/settings'
import { formatWhen } from '../../frame/when'
import FitForm from './FitForm.vue'
import FitResult from './FitResult.vue'
import { tunablesOf } from './parameters'
import SweepForm from './SweepForm.vue'
import SweepResult from './SweepResult.vue'

const KINDS = [
  { value: 'sweep', label: 'Sweep' },
  { value: 'fit', label: 'Fit' },
] as const

const [document, catalogue, conditions, jobs] = [useDocument(), useCatalogue(), useConditions(), useJobs()]
const kind = useSetting<'sweep' | 'fit'>('experiments.kind', 'sweep')
const tunables = computed(() => tunablesOf(document.pipeline, catalogue.declaration))
const [sweepJob, fitJob] = [computed(() => jobs.latest('sweep')), computed(() => jobs.latest('fit'))]

const changes = ref(0)
onEngineEvent((event) => event.type === 'runs' && changes.value++)
watch(
  () => sweepJob.value?.state,
  () => changes.value++,
)
const stored = useAnswer(
  () => changes.value,
  () => api.listSweeps({}),
)

const chosenId = ref<number | null>(null)
/** The one chosen from the list, or else the latest, finished or not. */
const sweep = computed<Sweep | null>(() => {
  const sweeps = stored.answer.value ?? []
  const job = sweepJob.value
  const isLatestUnlisted = job && (job.state !== 'done' || stored.isPending.value)
  return (
    sweeps.find(({ id }) => id === chosenId.value) ?? (isLatestUnlisted ? job.result : (sweeps.at(0) ?? null))
  )
})
</script>

<template>
  <Screen title="Experiments" flush>
    <div class="panes">
      <div class="stack side">
        <Segmented v-model="kind" label="Kind of experiment" :options="KINDS" />
        <dl class="facts small">
          <dt>Pipeline</dt>
          <dd class="truncate">{{ document.pipeline.name }}</dd>
          <dt>MLPs</dt>
          <dd>
            <button class="link" @click="overlays.conditions = true">
              {{ mlpsLabel(conditions.current.suite.mlps) }}
            </button>
          </dd>
        </dl>
        <p v-if="!tunables.length" class="muted">
          No block that leads to this pipeline's output has a parameter.
        </p>
        <template v-else>
          <SweepForm v-show="kind === 'sweep'" :tunables="tunables" @started="chosenId = null" />
          <FitForm v-show="kind === 'fit'" :tunables="tunables" />
        </template>
        <section v-if="kind === 'sweep' && stored.answer.value?.length" aria-label="Earlier sweeps">
          <h2 class="eyebrow">Earlier sweeps</h2>
          <ul>
            <li v-for="earlier in stored.answer.value" :key="earlier.id!" class="row">
              <button
                class="option grow"
                :aria-current="earlier.id === sweep?.id"
                :data-tip="`${roundTitle(earlier.roundLabel)}\n${mlpsLabel(earlier.request.suite.mlps)}`"
                data-tip-side="right"
                @click="chosenId = earlier.id"
              >
                <span class="grow">
                  <span class="truncate">{{ axisNames(earlier).join(' × ') }}</span>
                  <span class="truncate small muted"
                    >{{ earlier.request.pipeline.name }}, {{ formatWhen(earlier.createdAt) }}</span
                  >
                </span>
              </button>
              <Button
                variant="ghost"
                small
                :icon="Trash2"
                label="Delete this sweep"
                @click="api.deleteSweep({ id: earlier.id! })"
              />
            </li>
          </ul>
        </section>
      </div>
      <div v-if="kind === 'sweep'" class="stack grow result">
        <JobStatus :job="sweepJob" />
        <SweepResult v-if="sweep" :sweep="sweep" />
        <EmptyState v-else class="grow" :icon="ChartSpline" title="Sweep a parameter">
          Every value is scored on the same MLPs and draws. Blocks that it does not touch run only once.
        </EmptyState>
      </div>
      <div v-else class="stack grow result">
        <JobStatus :job="fitJob" />
        <FitResult v-if="fitJob?.result" :fit="fitJob.result" />
        <EmptyState v-else class="grow" :icon="Crosshair" title="Fit parameters">
          The chosen numbers are tuned under a limit on C/B, and then judged on MLPs that the fit never saw.
        </EmptyState>
      </div>
    </div>
  </Screen>
</template>

<style scoped>
.panes {
  display: flex;
  height: 100%;

  > * {
    padding: 16px;
    overflow: auto;
  }
}

.side {
  flex: none;
  gap: 16px;
  width: 320px;
  border-right: 1px solid var(--border);
}

.result {
  background: var(--surface-sunken);
}

ul {
  margin: 6px -8px 0;
}

li {
  gap: 2px;

  .truncate {
    display: block;
  }
}

[aria-current='true'] {
  background: var(--accent-soft);
}
</style>
