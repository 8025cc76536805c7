<script setup lang="ts">
import { Play } from '@lucide/vue'
import { computed } from 'vue'
import { formatNumber } from '#shared/format'

import Button from '../../components/Button.vue'
import Field from '../../components/Field.vue'
import NumberInput from '../../components/NumberInput.vue'
import Select from '../../components/Select.vue'
import TickRow from '../../components/TickRow.vue'
import { useCatalogue } from '../../stores/catalogue'
import { useCheck } from '../../stores/check'
import { useDocument } from '../../stores/document'
import { useJobs } from '../../stores/jobs'
import { useResult } from '../../stores/result'
import { useSetting } from '../../stores/settings'
import { isNumeric, type Tunable } from './parameters'

const { tunables } = defineProps<{ tunables: Tunable[] }>()
const emit = defineEmits<{ started: [] }>()
const [result, check, catalogue] = [useResult(), useCheck(), useCatalogue()]
const [jobs, document] = [useJobs(), useDocument()]
const limits = useSetting('fit.limits', { percent: 100, steps: 20 })
/** The name of a preset, or empty for the ground truth. */
const target = document.field<string>('fit.target', '')
/** What the user has ticked or unticked. Until then, every real number is fitted. */
const ticked = document.field<Record<string, boolean>>('fit.ticked', {})

const numbers = computed(() =>
  tunables.filter(isNumeric).map((tunable) => ({
    ...tunable,
    isOn: ticked.value[tunable.path] ?? tunable.declaration.kind === 'number',
  })),
)
const chosen = computed(() => numbers.value.filter(({ isOn }) => isOn))
const presets = computed(() => catalogue.contents.presets.map(({ pipeline }) => pipeline))
const targets = computed(() => [
  { value: '', label: 'The ground truth' },
  ...presets.value.map(({ name }) => ({ value: name, label: `The prediction of ${name}` })),
])
const blocked = computed(() => check.blocked ?? (chosen.value.length ? null : 'Tick the parameters to fit.'))

async function start(): Promise<void> {
  if (blocked.value) return
  await jobs.start('startFit', {
    ...result.request,
    parameters: chosen.value.map(({ block, parameter }) => ({ block, parameter })),
    maxUtilization: limits.value.percent / 100,
    maxSteps: limits.value.steps,
    target: presets.value.find(({ name }) => name === target.value),
  })
  emit('started')
}
</script>

<template>
  <form class="stack" @submit.prevent="start">
    <div role="group" aria-label="Parameters to fit">
      <TickRow
        v-for="{ path, title, value, isOn } in numbers"
        :key="path"
        :label="title"
        :is-on="isOn"
        @toggle="ticked = { ...ticked, [path]: !isOn }"
      >
        <span class="number small muted">{{ formatNumber(Number(value)) }}</span>
      </TickRow>
    </div>
    <div class="row">
      <Field class="grow" label="Most C/B, in %"
        ><NumberInput v-model="limits.percent" percent :min="0.001" :max="100"
      /></Field>
      <Field class="grow" label="Most steps"
        ><NumberInput v-model="limits.steps" integer :min="1" :max="1000"
      /></Field>
    </div>
    <Field label="Fit to" hint="It trains on the MLPs above, and reports on fresh ones."
      ><Select v-model="target" :options="targets"
    /></Field>
    <Button type="submit" variant="primary" :icon="Play" :blocked="blocked">Fit</Button>
  </form>
</template>
