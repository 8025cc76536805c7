<script setup lang="ts">
import { Flame, FolderOutput } from '@lucide/vue'
import { computed } from 'vue'
import { truthLimits } from '#shared/contest/truth'
import { formatCount, formatSeconds } from '#shared/format'
import { api } from '../../bridge'
import Button from '../../components/Button.vue'
import Callout from '../../components/Callout.vue'
import Field from '../../components/Field.vue'
import MlpFields from '../../components/MlpFields.vue'
import NumberInput from '../../components/NumberInput.vue'
import Panel from '../../components/Panel.vue'
import PathButton from '../../components/PathButton.vue'
import PlaceField from '../../components/PlaceField.vue'
import Select from '../../components/Select.vue'
import { roundTitles } from '../../frame/labels'
import { useAnswer } from '../../stores/answer'
import { useCluster } from '../../stores/cluster'
import { useConditions } from '../../stores/conditions'
import { useJobs } from '../../stores/jobs'
import { useSetting } from '../../stores/settings'

/** `revision` changes whenever the truth at hand does. */
const { revision } = defineProps<{ revision: string }>()
const emit = defineEmits<{ write: [] }>()
const [conditions, jobs, cluster] = [useConditions(), useJobs(), useCluster()]

const targets = [
  { value: 'runs', label: 'As runs ask' },
  { value: 'noiseFloor', label: 'Noise floor' },
  { value: 'samples', label: 'Plain samples' },
] as const

const target = useSetting<(typeof targets)[number]['value']>('bake.target', 'runs')
const noiseFloor = useSetting<number | undefined>('bake.noiseFloor', 1e-8)
const samples = useSetting<number | undefined>('bake.samples', 1e7)

const request = computed(() => {
  const { suite, truth, backend } = conditions.current
  const truths = {
    runs: truth,
    noiseFloor: { noiseFloor: noiseFloor.value },
    samples: { kind: truth.kind, samples: samples.value },
  }
  return {
    suite,
    backend,
    truth: truths[target.value],
    queue: cluster.queue,
  }
})
const isBaking = computed(() => jobs.waiting.some(({ kind }) => kind === 'bake'))
const {
  answer: estimate,
  error,
  isPending,
} = useAnswer(
  () => (isBaking.value ? null : { ...request.value, revision }),
  (asked) => api.estimateBake(asked),
)
const outlook = computed(() => {
  if (isBaking.value) return 'Baking. If it is stopped, the same bake resumes it.'
  if (isPending.value || !estimate.value) return 'Timing a short pilot…'
  const { mlps, seconds, cores } = estimate.value
  if (mlps === 0) return 'This truth is already at hand.'
  return `${formatCount(mlps, 'MLP')} to bake: about ${formatSeconds(Math.ceil(seconds))} on ${formatCount(cores, 'core')}.`
})
const isAtHand = computed(() => !isPending.value && estimate.value?.mlps === 0)

async function writeDataset(output: string): Promise<void> {
  await jobs.start('startBake', { ...request.value, output })
  emit('write')
}
</script>

<template>
  <Panel
    title="Bake"
    :subtitle="`${roundTitles[conditions.round.name]}, ${conditions.round.width}×${conditions.round.depth}`"
  >
    <div class="stack">
      <MlpFields
        :model-value="conditions.current.suite.mlps"
        @update:model-value="conditions.set({ suite: { ...conditions.current.suite, mlps: $event } })"
      />
      <div class="columns">
        <Field label="Precision"><Select v-model="target" :options="targets" /></Field>
        <Field v-if="target === 'noiseFloor'" label="At most">
          <NumberInput v-model="noiseFloor" :min="truthLimits.lowestNoiseFloor" />
        </Field>
        <Field v-else-if="target === 'samples'" label="As precise as">
          <NumberInput
            v-model="samples"
            integer
            :min="truthLimits.fewestSamples"
            :max="truthLimits.mostSamples"
          />
        </Field>
      </div>
      <PlaceField />
      <Callout :tone="error ? 'danger' : isAtHand ? 'good' : 'accent'" role="status">{{
        error ?? outlook
      }}</Callout>
      <div class="columns">
        <Button
          variant="primary"
          :icon="Flame"
          :blocked="error ?? (isAtHand || isBaking ? outlook : null)"
          @click="jobs.start('startBake', request)"
          >Bake</Button
        >
        <PathButton
          title="Write dataset"
          :icon="FolderOutput"
          label="Write these MLPs and their truth into a new or empty folder, as a dataset that whest reads"
          @choose="writeDataset"
        />
      </div>
      <p class="small muted">
        The noise floor is the MSE that a perfect estimator would show. Scores have it taken out, but only a
        floor below the error can tell close designs apart.
      </p>
    </div>
  </Panel>
</template>
