<script setup lang="ts">
import { Play } from '@lucide/vue'
import { computed } from 'vue'
import { LOSSES, METHODS, trainingDefaults, type Loss, type TrainingMethod } from '#shared/api/training'
import { CORRECTOR, hostForCorrector, readyToTrain } from '#shared/pipeline/corrector'
import { withParameter } from '#shared/pipeline/overrides'
import { Wiring } from '#shared/pipeline/wiring'
import Button from '../../components/Button.vue'
import { refuseRedFields } from '../../components/faults'
import Field from '../../components/Field.vue'
import NumberInput from '../../components/NumberInput.vue'
import Select from '../../components/Select.vue'
import TickRow from '../../components/TickRow.vue'
import { distinctTitles } from '../../editing/titles'
import { useCatalogue } from '../../stores/catalogue'
import { useCheck } from '../../stores/check'
import { useDocument } from '../../stores/document'
import { useJobs } from '../../stores/jobs'
import { useResult } from '../../stores/result'
import { useSetting } from '../../stores/settings'

const emit = defineEmits<{ started: [] }>()
const [result, check, catalogue] = [useResult(), useCheck(), useCatalogue()]
const [jobs, document] = [useJobs(), useDocument()]
const minutes = useSetting<number>('train.minutes', trainingDefaults.seconds / 60)
const source = document.field<'new' | 'chosen'>('train.mlps', 'new')
const place = document.field<'after' | 'inside'>('train.place', 'after')
const loss = document.field<Loss | ''>('train.loss', '')
const method = document.field<TrainingMethod>('train.method', 'descent')
/** What the user has ticked or unticked, by path. Until then, every array is trained. */
const ticked = document.field<Record<string, boolean>>('train.ticked', {})

const PLACES = [
  { value: 'after', label: 'After the block: quick to train' },
  { value: 'inside', label: 'Inside it: gains more, given time' },
]
const SOURCES = [
  { value: 'new', label: 'New MLPs, as many as there is time for' },
  { value: 'chosen', label: 'The MLPs above' },
]
const optionsOf = (meanings: Record<string, string>): { value: string; label: string }[] =>
  Object.entries(meanings).map(([value, meaning]) => ({
    value,
    label: meaning.replace(/^./, (letter) => letter.toUpperCase()),
  }))
const LOSS_OPTIONS = optionsOf({ '': 'What suits the parameters', ...LOSSES })

const titles = computed(() => distinctTitles(document.pipeline, catalogue.declaration))
const blocks = computed(() =>
  new Wiring(document.pipeline.blocks, catalogue.declaration)
    .upstream(document.pipeline.output)
    .flatMap(({ id, type }) => {
      const parameters = (catalogue.declaration(type)?.parameters ?? [])
        .filter(({ kind }) => kind === 'number' || kind === 'array')
        .map(({ name, title, kind }) => ({
          name,
          title,
          kind,
          isOn: ticked.value[`${id}.${name}`] ?? kind === 'array',
        }))
      const count = parameters.filter(({ isOn }) => isOn).length
      return parameters.length > 0 ? { id, parameters, count, isWhole: count === parameters.length } : []
    }),
)

const host = computed(() => hostForCorrector(document.pipeline, catalogue.declaration))
const hasArrays = computed(() =>
  blocks.value.some(({ parameters }) => parameters.some(({ kind }) => kind === 'array')),
)
const addsCorrector = computed(() => Boolean(host.value) && (ticked.value[CORRECTOR] ?? !hasArrays.value))
const chosen = computed(() =>
  blocks.value.flatMap(({ id: block, parameters, isWhole }) =>
    isWhole ? [{ block }] : parameters.flatMap(({ name, isOn }) => (isOn ? { block, parameter: name } : [])),
  ),
)
const blocked = computed(
  () => check.blocked ?? (addsCorrector.value || chosen.value.length ? null : 'Tick what to train.'),
)

function tick(paths: string[], isOn: boolean): void {
  ticked.value = { ...ticked.value, ...Object.fromEntries(paths.map((path) => [path, isOn])) }
}

async function start(): Promise<void> {
  if (blocked.value) return
  if (addsCorrector.value) {
    refuseRedFields()
    const ready = readyToTrain(document.pipeline, catalogue.declaration, [CORRECTOR])
    document.edit(place.value === 'inside' ? withParameter(ready, `${CORRECTOR}.place`, 'inside') : ready)
  }
  const { suite, truth, ...request } = result.request
  await jobs.start('startTrain', {
    ...{ ...request, parameters: chosen.value, seconds: 60 * minutes.value, loss: loss.value || undefined },
    method: method.value,
    ...(source.value === 'new' ? { suite: { round: suite.round } } : { suite, truth }),
  })
  emit('started')
}
</script>

<template>
  <form class="stack" @submit.prevent="start">
    <div role="group" aria-label="What to train">
      <TickRow
        v-if="host"
        :label="`A new corrector for ${titles.get(host.id)}`"
        :is-on="addsCorrector"
        @toggle="tick([CORRECTOR], !addsCorrector)"
      />
      <div v-for="{ id, parameters, count, isWhole } in blocks" :key="id" class="block">
        <TickRow
          :label="titles.get(id)"
          :is-on="isWhole"
          :is-mixed="count > 0 && !isWhole"
          @toggle="
            tick(
              parameters.map(({ name }) => `${id}.${name}`),
              !isWhole,
            )
          "
        />
        <details>
          <summary class="small muted number" :aria-label="`Parameters of ${titles.get(id)}`">
            {{ count }} of {{ parameters.length }}
          </summary>
          <TickRow
            v-for="{ name, title, isOn } in parameters"
            :key="name"
            :label="title"
            :is-on="isOn"
            @toggle="tick([`${id}.${name}`], !isOn)"
          />
        </details>
      </div>
    </div>
    <Field v-if="addsCorrector" label="Correct"><Select v-model="place" :options="PLACES" /></Field>
    <Field label="Minutes" hint="For everything: baking truth, training, and the verdict on fresh MLPs."
      ><NumberInput v-model="minutes" :min="0.05" :max="10_000"
    /></Field>
    <Field label="Train on"><Select v-model="source" :options="SOURCES" /></Field>
    <Field label="Minimise"><Select v-model="loss" :options="LOSS_OPTIONS" /></Field>
    <Field label="Method"><Select v-model="method" :options="optionsOf(METHODS)" /></Field>
    <Button type="submit" variant="primary" :icon="Play" :blocked="blocked">Train</Button>
  </form>
</template>

<style scoped>
.block {
  position: relative;

  > label {
    margin-right: 72px;
  }
}

summary {
  position: absolute;
  top: 0;
  right: 0;
  line-height: 26px;
  cursor: pointer;
}

details label {
  margin-left: 22px;
}
</style>
