<script setup lang="ts">
import { ChartSpline, Crosshair, GraduationCap, Ruler, Scissors, Trash2 } from '@lucide/vue'
import { computed } from 'vue'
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
import TrainForm from './TrainForm.vue'
import TrainResult from './TrainResult.vue'
import { useTunings } from './tunings'

const KINDS = [
  { value: 'sweep', label: 'Sweep' },
  { value: 'ablation', label: 'Ablate' },
  { value: 'scaling', label: 'Scale' },
  { value: 'fit', label: 'Fit' },
  { value: 'train', label: 'Train' },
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

const [document, catalogue, conditions] = [useDocument(), useCatalogue(), useConditions()]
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

const [fit, train] = [useTunings('fit'), useTunings('train')]
const tuning = computed(() => (kind.value === 'fit' ? fit : train))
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
        <TrainForm v-else-if="kind === 'train'" @started="train.chosenId = null" />
        <p v-else-if="!tunables.length" class="muted">
          No block that leads to this pipeline's output has a parameter.
        </p>
        <template v-else>
          <SweepForm v-show="kind === 'sweep'" :tunables="tunables" @started="sweep.chosenId = null" />
          <FitForm v-show="kind === 'fit'" :tunables="tunables" @started="fit.chosenId = null" />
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
          :title="kind === 'fit' ? 'Earlier fits' : 'Earlier trainings'"
          :items="tuning.earlier"
          :shown-id="tuning.shown?.id"
          @choose="tuning.chosenId = $event"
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
      <div v-else-if="kind === 'fit'" class="stack grow result">
        <JobStatus :job="fit.shown" />
        <FitResult v-if="fit.shown?.result" :fit="fit.shown.result" :is-own="fit.isOwn" />
        <EmptyState v-else class="grow" :icon="Crosshair" title="Fit parameters">
          The chosen numbers are tuned under a limit on C/B, and then judged on MLPs that the fit never saw.
        </EmptyState>
      </div>
      <div v-else class="stack grow result">
        <JobStatus :job="train.shown" again="Resume" />
        <TrainResult v-if="train.shown?.result" :training="train.shown.result" :is-own="train.isOwn" />
        <EmptyState v-else class="grow" :icon="GraduationCap" title="Train numbers and arrays">
          It bakes the truth that it needs, follows the gradients, and is judged on MLPs that nothing has
          seen.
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
