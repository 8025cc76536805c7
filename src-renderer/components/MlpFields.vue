<!-- Chooses MLPs in the ways that the command line offers. -->
<script setup lang="ts">
import { computed, ref, watch } from 'vue'
import { miniSeeds } from '#shared/contest/mini'
import { parseSeedList } from '#shared/contest/seed-list'
import { parseSeed } from '#shared/contest/seeds'
import {
  defaultSeed,
  describeMlps,
  isFromFiles,
  mlpChoiceSchema,
  suiteLimits,
  type MlpChoice,
} from '#shared/contest/suite'
import { messageOf } from '#shared/errors'
import { parseOrExplain } from '#shared/explain'
import { mlpCount } from '../frame/labels'
import { navigate } from '../stores/navigation'
import { useSetting } from '../stores/settings'
import Button from './Button.vue'
import Field from './Field.vue'
import NumberInput from './NumberInput.vue'
import Select from './Select.vue'
import TextInput from './TextInput.vue'

const mlps = defineModel<MlpChoice>({ required: true })

const kinds = [
  { value: 'seed', label: 'From one seed' },
  { value: 'mini', label: 'Official mini split' },
  { value: 'list', label: 'A list of seeds' },
  { value: 'dataset', label: 'A dataset' },
  { value: 'weights', label: 'Your networks' },
] as const
type Kind = (typeof kinds)[number]['value']

const kindOf = (choice: MlpChoice): Kind =>
  choice.kind === 'list' && choice.seeds.every((seed, row) => seed === miniSeeds[row]) ? 'mini' : choice.kind
const kind = ref(kindOf(mlps.value))
const fault = ref<string | null>(null)
const count = computed(() => mlpCount(mlps.value))
const dataset = computed(() => (mlps.value.kind === 'dataset' ? mlps.value : undefined))

function choose(make: () => object): void {
  try {
    mlps.value = parseOrExplain(mlpChoiceSchema, make(), 'Bad MLPs')
    fault.value = null
  } catch (error) {
    fault.value = messageOf(error)
  }
}

function setKind(to: Kind | undefined): void {
  kind.value = to!
  // Until these are given, a run would be on the MLPs from before.
  fault.value = to === kindOf(mlps.value) ? null : 'Nothing is chosen yet.'
  if (to === 'seed') choose(() => ({ kind: 'seed', seed: defaultSeed, count: count.value ?? 3 }))
  if (to === 'mini') setCount(count.value ?? 3)
}

function setCount(to: number | undefined): void {
  choose(() =>
    kind.value === 'mini' ? { kind: 'list', seeds: miniSeeds.slice(0, to) } : { ...mlps.value, count: to },
  )
}

function showNetworks(): void {
  useSetting('data.tab', 'truth').value = 'networks'
  navigate('data')
}

watch(mlps, (choice) => ([kind.value, fault.value] = [kindOf(choice), null]))
</script>

<template>
  <div class="stack">
    <div class="columns">
      <Field label="MLPs"
        ><Select :model-value="kind" :options="kinds" @update:model-value="setKind"
      /></Field>
      <Field
        v-if="kind === 'seed' || kind === 'mini' || (kind === mlps.kind && isFromFiles(mlps))"
        label="How many"
      >
        <NumberInput
          :model-value="count"
          integer
          :min="1"
          :max="kind === 'mini' ? miniSeeds.length : suiteLimits.mlps"
          :optional="kind === 'dataset' || kind === 'weights'"
          placeholder="All"
          @update:model-value="setCount"
        />
      </Field>
    </div>
    <div v-if="kind === 'seed' || kind === 'weights'" class="columns">
      <Field v-if="kind === 'weights'" label="Files" :error="fault">
        <Button @click="showNetworks">
          <span class="truncate">{{
            mlps.kind === 'weights' ? describeMlps({ ...mlps, skip: 0 }) : 'Choose on the Data screen'
          }}</span>
        </Button>
      </Field>
      <Field v-else-if="mlps.kind === 'seed'" label="Seed" hint="As whest run --seed." :error="fault">
        <TextInput
          class="number"
          :model-value="mlps.seed"
          @update:model-value="choose(() => ({ ...mlps, seed: parseSeed($event) }))"
        />
      </Field>
      <Field
        v-if="kind === mlps.kind && (mlps.kind === 'seed' || mlps.kind === 'weights')"
        label="Skip the first"
        hint="To reach fresh MLPs."
      >
        <NumberInput
          :model-value="mlps.skip"
          integer
          optional
          placeholder="None"
          :min="0"
          :max="suiteLimits.mlps"
          @update:model-value="choose(() => ({ ...mlps, skip: $event || undefined }))"
        />
      </Field>
    </div>
    <Field
      v-else-if="kind === 'list'"
      label="Seeds"
      hint="One MLP for each, as a dataset's rows are made."
      :error="fault"
    >
      <TextInput
        multiline
        class="mono"
        :model-value="mlps.kind === 'list' ? mlps.seeds.join('\n') : ''"
        @update:model-value="choose(() => ({ kind: 'list', seeds: parseSeedList($event) }))"
      />
    </Field>
    <div v-else-if="kind === 'dataset'" class="columns">
      <Field label="Folder or hf:// address" :error="fault">
        <TextInput
          :model-value="dataset?.source"
          @update:model-value="choose(() => ({ ...dataset, kind: 'dataset', source: $event }))"
        />
      </Field>
      <Field label="Split">
        <TextInput
          placeholder="Default"
          :disabled="!dataset"
          :model-value="dataset?.split"
          @update:model-value="choose(() => ({ ...dataset, split: $event || undefined }))"
        />
      </Field>
    </div>
  </div>
</template>
