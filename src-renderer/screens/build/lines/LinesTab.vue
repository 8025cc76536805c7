<!-- A Python estimator's source beside its measured bill, with what could be saved and what the grader would fail. -->
<script setup lang="ts">
import { FileCode, Gauge } from '@lucide/vue'
import { computed, ref, shallowRef, watch } from 'vue'
import { formatInteger, formatPercent, formatScientific, formatSeconds } from '#shared/format'
import Badge from '../../../components/Badge.vue'
import Button from '../../../components/Button.vue'
import Callout from '../../../components/Callout.vue'
import EmptyState from '../../../components/EmptyState.vue'
import JobStatus from '../../../components/JobStatus.vue'
import Select from '../../../components/Select.vue'
import { useCheck } from '../../../stores/check'
import { useDocument } from '../../../stores/document'
import { usePython } from '../../../stores/python'
import HarnessOffer from '../../export/HarnessOffer.vue'
import BilledSource from './BilledSource.vue'
import CheckButton from './CheckButton.vue'
import FindingList from './FindingList.vue'

const [check, document, python] = [useCheck(), useDocument(), usePython()]
const chosenFile = ref('')
const shown = shallowRef<{ line: number }>()

const files = computed(
  () => python.files.find(({ block }) => block === document.selectedBlock?.id) ?? python.files.at(0),
)
const texts = computed(() => files.value?.texts ?? [])
const source = computed(() => texts.value.find(({ file }) => file === chosenFile.value) ?? texts.value.at(0))
const measured = computed(() => python.measured.findLast(({ block }) => block === files.value?.block))
const first = computed(() => measured.value?.mlps[0])
const failed = computed(() => measured.value?.mlps.find(({ failure }) => failure))
const findings = computed(() => [
  // An export holds its files in a folder.
  ...(python.rehearsal?.findings ?? []).map((one) => ({
    ...one,
    file: one.file?.replace(/^own_\w+\//, '') ?? null,
  })),
  ...(measured.value?.findings ?? []),
])
const splits = computed(() => {
  const { byFunction = [], byFile = [], byNamespace = [] } = measured.value ?? {}
  return [
    { title: 'Function', rows: byFunction.map((row) => ({ ...row, name: row.function })) },
    { title: 'File', rows: byFile.map((row) => ({ ...row, name: row.file })) },
    { title: 'Namespace', rows: byNamespace.map((row) => ({ ...row, name: row.namespace ?? '(none)' })) },
  ].filter(({ rows }) => rows.length > 1)
})

function visit(file: string, line: number): void {
  chosenFile.value = file
  shown.value = { line }
}

// The costliest line comes into view once, and later the view stays where the user has it.
watch(
  [() => files.value?.path, measured],
  ([path, now], [before]) => {
    if (path !== before) shown.value = undefined
    const [top] = now?.byLine.toSorted((a, b) => b.flops - a.flops) ?? []
    if (top && !shown.value) visit(top.file, top.line)
  },
  { immediate: true },
)
</script>

<template>
  <div v-if="source" class="lines">
    <div class="side stack" tabindex="0">
      <div class="row">
        <Select
          v-if="texts.length > 1"
          class="grow"
          aria-label="File shown"
          :model-value="source.file"
          :options="texts.map(({ file }) => ({ value: file, label: file }))"
          @update:model-value="visit($event!, 0)"
        />
        <strong v-else class="grow truncate" :data-tip="files!.path">{{ source.file }}</strong>
        <Button
          small
          :icon="Gauge"
          :blocked="check.blocked"
          data-tip="Run it on the first MLPs, for its bill"
          @click="python.measure()"
          >Measure</Button
        >
        <CheckButton small />
      </div>
      <HarnessOffer>
        <JobStatus :job="python.measuring" />
        <JobStatus :job="python.rehearsing" />
      </HarnessOffer>
      <p v-if="first" class="small">
        <span class="number" data-testid="measured">{{ formatInteger(first.flops) }}</span> FLOPs in
        {{ formatInteger(first.calls) }} calls, measured on {{ first.name }}.
        <span class="muted">{{ formatSeconds(first.unmeteredSeconds) }} were unmetered here.</span>
      </p>
      <p v-else class="small muted">Measure runs it, and bills each line. So does saving the file.</p>
      <Callout v-if="failed" tone="danger" class="small"
        >On {{ failed.name }}, {{ failed.failure!.message }}.</Callout
      >
      <Badge v-if="python.rehearsal" class="verdict" :tone="python.rehearsal.passed ? 'good' : 'danger'">
        {{ python.rehearsal.passed ? 'It passes as the grader runs it' : 'The grader would fail it' }}
      </Badge>
      <FindingList :findings="findings" @visit="visit" />
      <table
        v-for="{ title, rows } in splits"
        :key="title"
        class="table small"
        :aria-label="`By ${title.toLowerCase()}`"
      >
        <thead>
          <tr>
            <th>{{ title }}</th>
            <th class="number">FLOPs</th>
            <th class="number">Calls</th>
            <th class="number">Share</th>
          </tr>
        </thead>
        <tbody>
          <tr v-for="({ name, flops, calls }, index) in rows" :key="index">
            <td class="name truncate" :data-tip="name">{{ name }}</td>
            <td class="number" :data-tip="formatInteger(flops)">{{ formatScientific(flops) }}</td>
            <td class="number">{{ formatInteger(calls) }}</td>
            <td class="number">{{ formatPercent(flops / Math.max(1, first!.flops)) }}</td>
          </tr>
        </tbody>
      </table>
      <details v-if="measured?.printed.trim()" class="small">
        <summary>What it printed</summary>
        <pre class="mono">{{ measured.printed }}</pre>
      </details>
    </div>
    <BilledSource
      class="grow"
      :text="source.text"
      :lines="measured?.byLine.filter(({ file }) => file === source!.file) ?? []"
      :total="first?.flops ?? 0"
      :findings="findings.filter(({ file }) => file === source!.file)"
      :shown="shown"
    />
  </div>
  <EmptyState v-else :icon="FileCode" title="No source to show">{{ check.blocked }}</EmptyState>
</template>

<style scoped>
.lines {
  display: flex;
  height: 100%;
}

.side {
  flex: none;
  gap: 8px;
  width: clamp(290px, 34%, 400px);
  padding: 10px 14px;
  overflow: auto;
  border-right: 1px solid var(--border);

  > * {
    flex: none;
  }
}

.verdict {
  align-self: start;
}

.table :is(th, td) {
  position: static;
  height: 24px;
  padding: 0 4px;
}

.name {
  width: 100%;
  max-width: 0;
}

pre {
  overflow-wrap: anywhere;
  white-space: pre-wrap;
}
</style>
