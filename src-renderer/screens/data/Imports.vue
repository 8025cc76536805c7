<script setup lang="ts">
import { FileCode, FileInput, FolderOpen, Import } from '@lucide/vue'
import { shallowRef } from 'vue'
import { NEEDS_ROUND } from '#shared/api/interop'
import type { RunSummary } from '#shared/api/runs'
import { roundNames, type RoundName } from '#shared/contest/rounds'
import type { OpenedFile } from '#shared/desktop'
import { messageOf } from '#shared/errors'
import { formatCount, formatScientific } from '#shared/format'
import { api, files, isDesktop } from '../../bridge'
import Badge from '../../components/Badge.vue'
import Button from '../../components/Button.vue'
import Callout from '../../components/Callout.vue'
import EmptyState from '../../components/EmptyState.vue'
import PathButton from '../../components/PathButton.vue'
import { roundTitle, roundTitles } from '../../frame/labels'
import { openPython } from '../../stores/python-files'
import { useRuns } from '../../stores/runs'
import { toast } from '../../stores/toasts'

const MOST_LISTED = 100

defineProps<{ imported: RunSummary[] }>()
const runs = useRuns()

/** A report that waits for its round to be named. */
const merged = shallowRef<OpenedFile>()

async function importReport(): Promise<void> {
  const file = await files.open('json')
  if (!file) return
  merged.value = undefined
  await store(file).catch((error) => {
    if (!messageOf(error).includes(NEEDS_ROUND)) throw error
    merged.value = file
  })
}

async function store(file: OpenedFile, round?: RoundName): Promise<void> {
  const { id, notices } = await api.importReport({
    fileName: file.name,
    text: file.text,
    round: round && { round },
  })
  merged.value = undefined
  const action = { title: 'Show', run: () => runs.show(id) }
  toast([`Imported as run ${id}.`, ...notices.slice(0, 1)].join(' '), {
    tone: notices.length ? 'warning' : 'good',
    action,
  })
}
</script>

<template>
  <div class="row toolbar">
    <Button :icon="FileInput" @click="importReport">Import a report…</Button>
    <PathButton kind="python" title="Open an estimator.py" :icon="FileCode" @choose="openPython" />
    <PathButton v-if="isDesktop" title="Open a submission folder" :icon="FolderOpen" @choose="openPython" />
  </div>
  <div v-if="merged" class="toolbar">
    <Callout role="status">
      {{ merged.name }} {{ NEEDS_ROUND }} Which was it made in?
      <template #actions>
        <Button v-for="round in roundNames" :key="round" small @click="store(merged!, round)">{{
          roundTitles[round]
        }}</Button>
      </template>
    </Callout>
  </div>
  <EmptyState v-if="imported.length === 0" class="grow" :icon="Import" title="Nothing imported yet">
    A report of <code>whest run --json</code>, the grader's report, or your own estimator.py becomes a run, to
    chart and compare like any other.
  </EmptyState>
  <table v-else class="table">
    <thead>
      <tr>
        <th>Run</th>
        <th>From</th>
        <th>Round</th>
        <th class="number">MLPs</th>
        <th class="number" data-tip="adjusted_final_layer_score">Official score</th>
        <th><span class="visually-hidden">Actions</span></th>
      </tr>
    </thead>
    <tbody>
      <tr v-for="run in imported.slice(0, MOST_LISTED)" :key="run.id">
        <td class="name">
          <div class="row">
            <span class="truncate" :data-tip="run.name">{{ run.name }}</span>
            <Badge v-if="run.failedMlps" tone="danger">{{ formatCount(run.failedMlps, 'failure') }}</Badge>
          </div>
        </td>
        <td class="plain">
          {{ run.source === 'python' ? 'Python' : run.backend === 'grader' ? 'The grader' : 'whest run' }}
        </td>
        <td class="plain">{{ roundTitle(run.roundLabel).split(',')[0] }}</td>
        <td class="number">{{ run.mlpCount }}</td>
        <td class="number">{{ formatScientific(run.officialScore) }}</td>
        <td>
          <div class="row actions"><Button small @click="runs.show(run.id)">Show</Button></div>
        </td>
      </tr>
    </tbody>
  </table>
  <p v-if="imported.length > MOST_LISTED" class="toolbar muted">
    These are the newest {{ MOST_LISTED }}. The Runs screen has them all.
  </p>
</template>

<style scoped>
.plain {
  white-space: nowrap;
}
</style>
