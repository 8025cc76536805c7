<script setup lang="ts">
import { ChartSpline, Crosshair, Ruler, Scissors, Trash2 } from '@lucide/vue'
import { computed, ref } from 'vue'
import { pathOf } from '#shared/api/method'
import { variedBy, type StudyKind } from '#shared/api/studies'
import { formatCount } from '#shared/format'
import { api } from '../../bridge'
import Button from '../../components/Button.vue'
import EmptyState from '../../components/EmptyState.vue'
import JobStatus from '../../components/JobStatus.vue'
import Screen from '../../components/Screen.vue'
import Segmented from '../../components/Segmented.vue'
import { mlpsLabel, roundTitle } from '../../frame/labels'
import { useCatalogue } from '../../stores/catalogue'
import { useConditions } from '../../stores/conditions'
import { offerUndo } from '../../stores/deletions'
import { useDocument } from '../../stores/document'
import { useJobs } from '../../stores/jobs'
import { overlays } from '../../stores/overlays'
import { useSetting } from '../../stores/settings'
import AblateForm from './AblateForm.vue'
import AblationResult from './AblationResult.vue'
import Earlier from './Earlier.vue'
import FitForm from './FitForm.vue'
import FitResult from './FitResult.vue'
import { tunablesOf } from './parameters'
import ScalingForm from './ScalingForm.vue'
import ScalingResult from './ScalingResult.vue'
import { useStudies } from './studies'
import SweepForm from './SweepForm.vue'
import SweepResult from './SweepResult.vue'

const KINDS = [
  { value: 'sweep', label: 'Sweep' },
  { value: 'ablation', label: 'Ablate' },
  { value: 'scaling', label: 'Scale' },
  { value: 'fit', label: 'Fit' },
] as const
type Kind = (typeof KINDS)[number]['value']

const STUDIES = {
  sweep: {
    ...{ noun: 'sweep', earlier: 'Earlier sweeps', icon: ChartSpline, title: 'Sweep a parameter' },
    about: 'Every value is scored on the same MLPs and draws. Blocks that it does not touch run only once.',
  },
  ablation: {
    ...{
      noun: 'ablation',
      earlier: 'Earlier ablations',
      icon: Scissors,
      title: 'See what each part is worth',
    },
    about: 'Each block is bypassed and each switch is flipped, one at a time, and paired with the whole.',
  },
  scaling: {
    ...{ noun: 'study', earlier: 'Earlier scaling studies', icon: Ruler, title: 'See how the error scales' },
    about:
      'The pipeline is scored at each shape, with a budget to match, beside plain sampling at equal FLOPs.',
  },
}

const [document, catalogue, conditions, jobs] = [useDocument(), useCatalogue(), useConditions(), useJobs()]
const kind = useSetting<Kind>('experiments.kind', 'sweep')
const tunables = computed(() => tunablesOf(document.pipeline, catalogue.declaration))

const lists = {
  sweep: useStudies('sweep', () => api.listSweeps({})),
  ablation: useStudies('ablation', () => api.listAblations({})),
  scaling: useStudies('scaling', () => api.listScalings({})),
}
const { sweep, ablation, scaling } = lists
/** Of the chosen kind, if that is a kind of study. */
const study = computed(() =>
  kind.value in lists ? { ...STUDIES[kind.value as StudyKind], list: lists[kind.value as StudyKind] } : null,
)
const earlierStudies = computed(() =>
  (study.value?.list.stored ?? []).map((each) => ({
    ...{ id: each.id!, createdAt: each.createdAt, pipeline: each.request.pipeline.name },
    title:
      'changes' in each ? formatCount(each.changes.length, 'change') : variedBy(each.request).join(' × '),
    tip: `${roundTitle(each.roundLabel)}\n${mlpsLabel(each.request.suite.mlps)}`,
  })),
)

const chosenFit = ref<number | null>(null)
const fitJob = computed(
  () =>
    jobs.ofKind('fit').find(({ id }) => id === chosenFit.value) ??
    jobs.own('fit').at(-1) ??
    jobs.latest('fit'),
)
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
        <AblateForm v-if="kind === 'ablation'" @started="ablation.chosenId = null" />
        <ScalingForm v-else-if="kind === 'scaling'" @started="scaling.chosenId = null" />
        <p v-else-if="!tunables.length" class="muted">
          No block that leads to this pipeline's output has a parameter.
        </p>
        <template v-else>
          <SweepForm v-show="kind === 'sweep'" :tunables="tunables" @started="sweep.chosenId = null" />
          <FitForm v-show="kind === 'fit'" :tunables="tunables" @started="chosenFit = null" />
        </template>
        <Earlier
          v-if="study"
          v-slot="{ id }"
          :title="study.earlier"
          :items="earlierStudies"
          :shown-id="study.list.shown?.id"
          @choose="study.list.chosenId = $event"
        >
          <Button
            variant="ghost"
            small
            :icon="Trash2"
            :label="`Delete this ${study.noun}`"
            @click="api.deleteStudy({ id }).then(offerUndo)"
          />
        </Earlier>
        <Earlier
          v-else
          title="Earlier fits"
          :items="earlierFits"
          :shown-id="fitJob?.id"
          @choose="chosenFit = $event"
        />
      </div>
      <div v-if="study" class="stack grow result">
        <JobStatus :job="study.list.job" />
        <EmptyState v-if="!study.list.shown" class="grow" :icon="study.icon" :title="study.title">{{
          study.about
        }}</EmptyState>
        <SweepResult v-else-if="kind === 'sweep'" :sweep="sweep.shown!" :is-own="sweep.isOwn" />
        <AblationResult
          v-else-if="kind === 'ablation'"
          :ablation="ablation.shown!"
          :is-own="ablation.isOwn"
        />
        <ScalingResult v-else :scaling="scaling.shown!" />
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
