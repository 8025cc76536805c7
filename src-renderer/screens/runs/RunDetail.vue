<!-- One page of the notebook. What is typed is saved after a pause, and on leaving the field. -->
<script setup lang="ts">
import { Pin, PinOff, ScanSearch, Workflow } from '@lucide/vue'
import { useEventListener, watchDebounced } from '@vueuse/core'
import { computed, onBeforeUnmount, reactive, watch } from 'vue'
import type { RunSummary } from '#shared/api/runs'
import { api } from '../../bridge'
import { runLabel } from '../../charts/figures/parts'
import RunName from '../../charts/RunName.vue'
import ScoreSummary from '../../charts/ScoreSummary.vue'
import Button from '../../components/Button.vue'
import Field from '../../components/Field.vue'
import Segmented from '../../components/Segmented.vue'
import Select from '../../components/Select.vue'
import { useAnswer } from '../../stores/answer'
import { useResult } from '../../stores/result'
import { useRuns } from '../../stores/runs'
import { provenanceOf } from './provenance'

const MOST_PARENTS_LISTED = 100
const TEXTS = ['name', 'hypothesis', 'note'] as const
const MARKS = [
  { value: 'none', label: 'Unmarked' },
  { value: 'kept', label: 'Kept' },
  { value: 'killed', label: 'Killed' },
] as const

const { run } = defineProps<{ run: RunSummary }>()
const [runs, result] = [useRuns(), useResult()]
const detail = useAnswer(() => ({ id: run.id }), api.getRun).answer
const isBaseline = computed(() => runs.baselineId === run.id)

// Kept apart from the run, so that a refresh of the table cannot wipe what is being typed.
const typed = reactive({ name: run.name, hypothesis: run.hypothesis, note: run.note })
for (const field of TEXTS)
  watch(
    () => run[field],
    (text, before) => typed[field] === before && (typed[field] = text),
  )

function save(): void {
  for (const field of TEXTS)
    if (typed[field] !== run[field] && (field !== 'name' || typed.name.trim()))
      runs.write(run.id, field, typed[field])
}
watchDebounced(typed, save, { debounce: 600 })
onBeforeUnmount(save)
useEventListener('beforeunload', save)

const mark = computed({
  get: () => run.mark ?? 'none',
  set: (to) => runs.annotate(run.id, { mark: to === 'none' ? null : to }),
})
const parentId = computed({
  get: () => run.parentId ?? 0,
  set: (id) => runs.annotate(run.id, { parentId: id || null }),
})
const parents = computed(() => [
  { value: 0, label: 'None' },
  ...runs.all
    .filter(({ id }) => id < run.id || id === run.parentId)
    .filter(({ id }, index) => index < MOST_PARENTS_LISTED || id === run.parentId)
    .map((other) => ({ value: other.id, label: runLabel(other) })),
])

async function reopen(): Promise<void> {
  await result.openRun(await api.getRun({ id: run.id }))
}
</script>

<template>
  <div class="stack detail">
    <h2><RunName :run="run" /></h2>
    <div class="row">
      <Button
        small
        :icon="Workflow"
        :blocked="run.fingerprint ? null : 'This run was not made from a pipeline.'"
        @click="reopen"
        >Reopen</Button
      >
      <Button small :icon="ScanSearch" @click="runs.inspect(run.id)">Inspect</Button>
      <Button
        small
        :icon="isBaseline ? PinOff : Pin"
        label="The baseline stays on top, and every other run shows its ratio to it"
        @click="runs.baselineId = isBaseline ? null : run.id"
        >{{ isBaseline ? 'Unpin' : 'Baseline' }}</Button
      >
    </div>
    <ScoreSummary v-if="detail" :score="detail.score" />
    <hr />
    <Field label="Name"><input v-model="typed.name" class="input" maxlength="200" @change="save" /></Field>
    <Field label="Hypothesis">
      <textarea
        v-model="typed.hypothesis"
        class="input"
        maxlength="10000"
        placeholder="What should this run show?"
        @change="save"
      />
    </Field>
    <Segmented v-model="mark" label="Mark" :options="MARKS" />
    <Field label="Note">
      <textarea
        v-model="typed.note"
        class="input"
        maxlength="10000"
        placeholder="What did it show?"
        @change="save"
      />
    </Field>
    <Field label="Parent"><Select v-model="parentId" :options="parents" /></Field>
    <hr />
    <dl v-if="detail" class="facts small">
      <template v-for="[name, value] in provenanceOf(detail)" :key="name">
        <dt>{{ name }}</dt>
        <dd>{{ value }}</dd>
      </template>
    </dl>
  </div>
</template>

<style scoped>
.detail {
  padding: 14px 16px;
}

h2 {
  font-size: 14px;
}

.row {
  flex-wrap: wrap;
  gap: 4px;
}

hr {
  margin: 2px -16px;
  border: 0;
  border-top: 1px solid var(--border);
}

dd {
  overflow-wrap: anywhere;
}
</style>
