<script setup lang="ts">
import { ChartSpline, Crosshair, Trash2 } from '@lucide/vue'
import { computed, reactive, ref, watch } from 'vue'
import type { Sweep } from '#shared/api/experiments'
import type { JobOf } from '#shared/api/jobs'
import { pathOf } from '#shared/api/method'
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
import { offerUndo } from '../../stores/deletions'
import { useDocument } from '../../stores/document'
import { useJobs } from '../../stores/jobs'
import { overlays } from '../../stores/overlays'
import { useSetting } from '../../stores/settings'
import Earlier from './Earlier.vue'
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

/** The open pipeline's latest, so that another window's does not take its place, or else anyone's. */
function latest<Kind extends 'sweep' | 'fit'>(kind: Kind): JobOf<Kind> | undefined {
  return jobs.own(kind).at(-1) ?? jobs.latest(kind)
}
const sweepJob = computed(() => latest('sweep'))

const changes = ref(0)
onEngineEvent((event) => event.type === 'runs' && changes.value++)
watch(
  () => jobs.ofKind('sweep').findLast(({ state }) => state === 'done')?.id,
  () => changes.value++,
)
const stored = useAnswer(
  () => changes.value,
  () => api.listSweeps({}),
)

const chosen = reactive<Record<'sweep' | 'fit', number | null>>({ sweep: null, fit: null })
/** The one chosen from the list, or else the latest, finished or not. */
const sweep = computed<Sweep | null>(() => {
  const sweeps = stored.answer.value ?? []
  const withId = (wanted?: number | null): Sweep | undefined => sweeps.find(({ id }) => id === wanted)
  const job = sweepJob.value
  const isLatestUnlisted = job && (job.state !== 'done' || stored.isPending.value)
  const latest = withId(job?.result?.id) ?? (isLatestUnlisted ? job.result : sweeps.at(0))
  return withId(chosen.sweep) ?? latest ?? null
})
const isOwnSweep = computed(() =>
  jobs.own('sweep').some(({ result }) => result?.createdAt === sweep.value?.createdAt),
)
const earlierSweeps = computed(() =>
  (stored.answer.value ?? []).map((each) => ({
    ...{ id: each.id!, createdAt: each.createdAt, pipeline: each.request.pipeline.name },
    title: axisNames(each).join(' × '),
    tip: `${roundTitle(each.roundLabel)}\n${mlpsLabel(each.request.suite.mlps)}`,
  })),
)

const fitJob = computed(() => jobs.ofKind('fit').find(({ id }) => id === chosen.fit) ?? latest('fit'))
const earlierFits = computed(() =>
  jobs
    .ofKind('fit')
    .toReversed()
    .flatMap(({ id, createdAt, result }) =>
      result
        ? { id, createdAt, pipeline: result.pipeline.name, title: result.values.map(pathOf).join(', ') }
        : [],
    ),
)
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
          <SweepForm v-show="kind === 'sweep'" :tunables="tunables" @started="chosen.sweep = null" />
          <FitForm v-show="kind === 'fit'" :tunables="tunables" @started="chosen.fit = null" />
        </template>
        <Earlier
          v-if="kind === 'sweep'"
          v-slot="{ id }"
          title="Earlier sweeps"
          :items="earlierSweeps"
          :shown-id="sweep?.id"
          @choose="chosen.sweep = $event"
        >
          <Button
            variant="ghost"
            small
            :icon="Trash2"
            label="Delete this sweep"
            @click="api.deleteSweep({ id }).then(offerUndo)"
          />
        </Earlier>
        <Earlier
          v-else
          title="Earlier fits"
          :items="earlierFits"
          :shown-id="fitJob?.id"
          @choose="chosen.fit = $event"
        />
      </div>
      <div v-if="kind === 'sweep'" class="stack grow result">
        <JobStatus :job="sweepJob" />
        <SweepResult v-if="sweep" :sweep="sweep" :is-own="isOwnSweep" />
        <EmptyState v-else class="grow" :icon="ChartSpline" title="Sweep a parameter">
          Every value is scored on the same MLPs and draws. Blocks that it does not touch run only once.
        </EmptyState>
      </div>
      <div v-else class="stack grow result">
        <JobStatus :job="fitJob" />
        <FitResult v-if="fitJob?.result" :fit="fitJob.result" :is-own="fitJob.owner === document.id" />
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
</style>
