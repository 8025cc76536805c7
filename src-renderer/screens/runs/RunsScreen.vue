<script setup lang="ts">
import {
  Ellipsis,
  FileText,
  Footprints,
  GitCompareArrows,
  NotebookPen,
  Sheet,
  Trash2,
  Undo2,
} from '@lucide/vue'
import { computed, onDeactivated, ref, useTemplateRef } from 'vue'
import { hasEnded } from '#shared/api/jobs'
import { formatCount } from '#shared/format'
import { commandsNamed, runCommand, useCommands } from '../../commands/registry'
import Button from '../../components/Button.vue'
import EmptyState from '../../components/EmptyState.vue'
import JobStatus from '../../components/JobStatus.vue'
import Menu from '../../components/Menu.vue'
import Resizer from '../../components/Resizer.vue'
import Screen from '../../components/Screen.vue'
import { useConditions } from '../../stores/conditions'
import { undoDeletion } from '../../stores/deletions'
import { useJobs } from '../../stores/jobs'
import { useRuns } from '../../stores/runs'
import { useSetting } from '../../stores/settings'
import DeleteRuns from './DeleteRuns.vue'
import RunCharts from './RunCharts.vue'
import RunDetail from './RunDetail.vue'
import RunFilters from './RunFilters.vue'
import RunTable from './RunTable.vue'
import { comparisonFault, comparisonOrder, saveCsv, saveReport } from './save'
import { arrange, firstView } from './table'

const [runs, jobs, conditions] = [useRuns(), useJobs(), useConditions()]
const view = useSetting('runs.view', firstView)
const sizes = useSetting('runs.panes', { detail: 320, charts: 320 })
const search = ref('')
const deleting = useTemplateRef('deleting')
/** The run whose page the user has begun to work on. A newer run does not take its place. */
const heldId = ref(0)
onDeactivated(() => (heldId.value = 0))

const rows = computed(() => arrange(runs.all, view.value, search.value, runs.baseline))
const focused = computed(() => runs.selected.at(-1) ?? runs.byId.get(heldId.value) ?? rows.value.at(0))
/** With nothing selected, a report or a CSV takes every row that is listed. */
const chosen = computed(() => (runs.selected.length ? runs.selected : rows.value))
const nothingListed = computed(() => (chosen.value.length ? null : 'There are no runs to save.'))
const cannotCompare = computed(() => comparisonFault(runs.selected))

const ladderJob = computed(() => jobs.latest('ladder'))
const isReplaying = computed(() =>
  ladderJob.value && !hasEnded(ladderJob.value) ? 'The ladder is being replayed.' : null,
)

useCommands(() => [
  {
    id: 'runs.ladder',
    title: "Replay the write-up's ladder",
    icon: Footprints,
    blocked: isReplaying.value,
    run: () => jobs.start('startLadder', conditions.current),
  },
  {
    id: 'runs.compare',
    title: 'Compare the selected runs',
    icon: GitCompareArrows,
    blocked: cannotCompare.value,
    run: () => runs.compare(comparisonOrder(runs.selected, runs.baselineId)),
  },
  {
    id: 'runs.report',
    title: 'Save an HTML report',
    icon: FileText,
    blocked: nothingListed.value,
    run: () => saveReport(chosen.value, runs.baselineId),
  },
  {
    id: 'runs.csv',
    title: 'Save runs as CSV',
    icon: Sheet,
    blocked: nothingListed.value,
    run: () => saveCsv(chosen.value),
  },
  {
    id: 'runs.delete',
    title: 'Delete the selected runs…',
    icon: Trash2,
    keys: 'Delete',
    blocked: !runs.selected.length && 'Select the runs to delete.',
    run: () => deleting.value!.ask(),
  },
  { id: 'runs.undo', title: 'Undo the last deletion', icon: Undo2, keys: 'Mod+Z', run: () => undoDeletion() },
])
</script>

<template>
  <Screen title="Runs" flush>
    <template #actions>
      <Button :icon="Footprints" :blocked="isReplaying" @click="runCommand('runs.ladder')"
        >Replay the ladder</Button
      >
      <Button :icon="GitCompareArrows" :blocked="cannotCompare" @click="runCommand('runs.compare')"
        >Compare</Button
      >
      <Button
        :icon="FileText"
        :blocked="nothingListed"
        :label="`Save ${formatCount(chosen.length, 'run')} as one HTML file`"
        @click="runCommand('runs.report')"
        >Report</Button
      >
      <Menu :actions="commandsNamed('runs.csv', 'runs.delete', 'deletions')" align="end">
        <Button variant="ghost" :icon="Ellipsis" label="More actions on runs" />
      </Menu>
    </template>
    <div class="panes">
      <div class="main">
        <div class="job"><JobStatus :job="ladderJob" /></div>
        <template v-if="runs.all.length">
          <RunFilters v-model:view="view" v-model:search="search" :count="rows.length" />
          <RunTable v-if="rows.length" v-model:view="view" :rows="rows" />
          <EmptyState v-else class="grow" title="No run matches"
            >Change the search or the filters.</EmptyState
          >
          <template v-if="focused">
            <Resizer v-model="sizes.charts" label="Height of the chart" pane="below" :min="200" :max="900" />
            <RunCharts
              class="charts"
              :style="{ height: `${sizes.charts}px` }"
              :focused="focused"
              :rows="rows"
            />
          </template>
        </template>
        <EmptyState v-else-if="runs.isLoaded" class="grow" :icon="NotebookPen" title="The notebook is empty">
          Every run is kept here with its pipeline, its parent and your hypothesis. Start with the steps of
          the Phase 1 write-up.
          <template #actions>
            <Button
              variant="primary"
              :icon="Footprints"
              :blocked="isReplaying"
              @click="runCommand('runs.ladder')"
              >Replay the write-up's ladder</Button
            >
          </template>
        </EmptyState>
      </div>
      <template v-if="focused">
        <Resizer v-model="sizes.detail" label="Width of the run's page" pane="right" :min="280" :max="600" />
        <aside aria-label="Run" :style="{ width: `${sizes.detail}px` }" @focusin="heldId = focused.id">
          <RunDetail :key="focused.id" :run="focused" />
        </aside>
      </template>
    </div>
    <DeleteRuns ref="deleting" :rows="rows" />
  </Screen>
</template>

<style scoped>
.panes {
  display: flex;
  height: 100%;
}

.main {
  display: flex;
  flex: 1;
  flex-direction: column;
  min-width: 0;
}

.job:has(*) {
  padding: 8px 8px 0;
}

.charts {
  flex: none;
  max-height: 50%;
}

aside {
  position: relative;
  flex: none;
  max-width: 45%;
  overflow: auto;
}
</style>
