<script setup lang="ts">
import { computed, ref } from 'vue'
import { backendChoiceSchema, type Conditions } from '#shared/api/runs'
import { roundNames, type Round } from '#shared/contest/rounds'
import { suiteLimits } from '#shared/contest/suite'
import { samplingMethods, truthLimits } from '#shared/contest/truth'
import { formatScientific } from '#shared/format'
import Field from '../components/Field.vue'
import MlpFields from '../components/MlpFields.vue'
import NumberInput from '../components/NumberInput.vue'
import PlaceField from '../components/PlaceField.vue'
import Segmented from '../components/Segmented.vue'
import Select from '../components/Select.vue'
import { useConditions } from '../stores/conditions'
import { roundTitles } from './labels'

const conditions = useConditions()
const wantsCustom = ref(false)

const roundOptions = [...roundNames, 'custom' as const].map((value) => ({ value, label: roundTitles[value] }))
const sizeTitles = { width: 'Width', depth: 'Depth', flopBudget: 'Budget' }
const backendTitles = { auto: 'Automatic', cpu: 'CPU', gpu: 'GPU', reference: 'Reference (float64)' }
const backendOptions = backendChoiceSchema.options.map((value) => ({ value, label: backendTitles[value] }))
const truthOptions = [
  { value: 'fast', label: 'Fast and precise' },
  { value: 'official', label: 'As whest run draws it' },
] as const
const methodOptions = [
  { value: '' as const, label: 'The quickest' },
  ...samplingMethods.map((value) => ({ value, label: value })),
]

const { noiseFloor, method } = conditions.current.truth
/** A reopened run may bring these from the command line, and nothing may be in force without a field. */
const hasRareTruth = noiseFloor !== undefined || method !== undefined

const roundName = computed<Round['name']>({
  get: () => (wantsCustom.value ? 'custom' : conditions.round.name),
  set(round) {
    wantsCustom.value = round === 'custom'
    if (round !== 'custom') conditions.chooseRound({ round })
  },
})
const rules = computed(() => {
  const { flopBudget, lambdaFlopsPerSecond, residualLimitSeconds, wallLimitSeconds, memoryLimitBytes } =
    conditions.round
  const time = residualLimitSeconds
    ? `capped at ${residualLimitSeconds} s`
    : `billed at ${formatScientific(lambdaFlopsPerSecond, 1)} FLOPs a second`
  const memory = memoryLimitBytes ? ` and ${memoryLimitBytes / 2 ** 30} GiB` : ''
  return `Each MLP gets ${formatScientific(flopBudget)} FLOPs, ${wallLimitSeconds} s${memory}. Unmetered time is ${time}.`
})

function setTruth(change: Partial<Conditions['truth']>): void {
  conditions.set({ truth: { ...conditions.current.truth, noiseFloor: undefined, ...change } })
}
</script>

<template>
  <div class="stack form">
    <Segmented v-model="roundName" label="Round" :options="roundOptions" />
    <div v-if="roundName === 'custom'" class="columns">
      <Field v-for="(label, size) in sizeTitles" :key="size" :label="label">
        <NumberInput
          :model-value="conditions.round[size]"
          integer
          :min="1"
          @update:model-value="conditions.resize({ [size]: $event })"
        />
      </Field>
    </div>
    <p class="small muted">{{ rules }}</p>
    <hr />
    <MlpFields
      :model-value="conditions.current.suite.mlps"
      @update:model-value="conditions.set({ suite: { ...conditions.current.suite, mlps: $event } })"
    />
    <hr />
    <div class="columns">
      <Field label="Truth">
        <Select
          :model-value="conditions.current.truth.kind"
          :options="truthOptions"
          @update:model-value="setTruth({ kind: $event })"
        />
      </Field>
      <Field label="Truth samples">
        <NumberInput
          :model-value="conditions.current.truth.samples"
          placeholder="Default"
          optional
          integer
          :min="truthLimits.fewestSamples"
          :max="truthLimits.mostSamples"
          @update:model-value="setTruth({ samples: $event })"
        />
      </Field>
    </div>
    <div v-if="hasRareTruth && conditions.current.truth.kind === 'fast'" class="columns">
      <Field label="Sampled in">
        <Select
          :model-value="conditions.current.truth.method ?? ''"
          :options="methodOptions"
          @update:model-value="
            setTruth({ method: $event || undefined, noiseFloor: conditions.current.truth.noiseFloor })
          "
        />
      </Field>
      <Field label="Noise floor">
        <NumberInput
          :model-value="conditions.current.truth.noiseFloor"
          placeholder="Default"
          optional
          :min="truthLimits.lowestNoiseFloor"
          @update:model-value="setTruth({ noiseFloor: $event, samples: undefined })"
        />
      </Field>
    </div>
    <div class="columns">
      <Field label="Back end">
        <Select
          :model-value="conditions.current.backend"
          :options="backendOptions"
          @update:model-value="conditions.set({ backend: $event })"
        />
      </Field>
      <Field
        label="Repeats"
        data-tip="A random estimator is averaged over this many draws. One draw is often 3× off."
      >
        <NumberInput
          :model-value="conditions.current.repeats"
          integer
          :min="1"
          :max="suiteLimits.repeats"
          @update:model-value="conditions.set({ repeats: $event })"
        />
      </Field>
      <Field label="First draw" data-tip="Draw 0 uses each MLP's own seed, as the grader does.">
        <NumberInput
          :model-value="conditions.current.firstDraw"
          integer
          :min="0"
          :max="2 ** 31"
          @update:model-value="conditions.set({ firstDraw: $event })"
        />
      </Field>
    </div>
    <PlaceField />
  </div>
</template>

<style scoped>
hr {
  margin: 0 -14px;
  border: 0;
  border-top: 1px solid var(--border);
}
</style>
