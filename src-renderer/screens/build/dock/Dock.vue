<script setup lang="ts">
import { Archive, GitCompareArrows, History, LoaderCircle, Zap } from '@lucide/vue'
import { computed, defineAsyncComponent, type Component } from 'vue'
import { formatCount, formatRatio } from '#shared/format'
import Badge from '../../../components/Badge.vue'
import Button from '../../../components/Button.vue'
import Tabs from '../../../components/Tabs.vue'
import type { Tone } from '../../../components/tone'
import { useCheck } from '../../../stores/check'
import { usePython } from '../../../stores/python'
import { useResult, type Standing } from '../../../stores/result'
import { useRuns } from '../../../stores/runs'
import ProblemsTab from './ProblemsTab.vue'
import ResultTab from './ResultTab.vue'
import { dockTabs, type DockTab } from './tabs'

const CostTab = defineAsyncComponent(() => import('./CostTab.vue'))
const LinesTab = defineAsyncComponent(() => import('../lines/LinesTab.vue'))
const PythonTab = defineAsyncComponent(() => import('./PythonTab.vue'))

const tab = defineModel<DockTab>()
const [check, python, result] = [useCheck(), usePython(), useResult()]

const tabs = computed(() =>
  dockTabs
    .filter(({ value }) => value !== 'lines' || python.isUsed)
    .map((each) => ({ ...each, count: each.value === 'problems' ? check.problems.length : 0 })),
)
interface Mark {
  tone?: Tone
  icon: Component
  text: string
  tip: string
}

const standing = computed(() => {
  const mlps = formatCount(result.score?.mlps.length ?? 0, 'MLP')
  const marks: Partial<Record<Standing, Mark>> = {
    running: { tone: 'accent', icon: LoaderCircle, text: `${mlps} so far`, tip: 'The run is under way.' },
    stored: { icon: Archive, text: `Run ${result.lastRun?.id}`, tip: 'Kept in Runs.' },
    live: { tone: 'good', icon: Zap, text: 'Live', tip: 'Rescored as you edit. Run it to keep it.' },
    'out-of-date': {
      tone: 'warning',
      icon: History,
      text: 'Out of date',
      tip: 'The pipeline or the MLPs have changed. Run it again.',
    },
  }
  return marks[result.standing]
})
const change = computed(() => {
  const { score, previous, standing } = result
  if (!score?.resolved || !previous?.resolved || standing === 'running' || standing === 'out-of-date')
    return undefined
  const ratio = score.correctedScore / previous.correctedScore
  return `${formatRatio(ratio)} ${ratio === 1 ? 'to' : 'than'} run ${previous.id}`
})
</script>

<template>
  <Tabs v-model="tab" label="Results" :tabs="tabs">
    <template #actions>
      <span
        v-if="change"
        class="truncate small muted"
        data-tip="On these MLPs and draws alone. Compare tells whether it holds."
        >{{ change }}</span
      >
      <Button
        v-if="result.previous && result.standing === 'stored'"
        variant="ghost"
        small
        :icon="GitCompareArrows"
        label="Does it hold? Compare the two runs"
        @click="useRuns().compare([result.previous!.id, result.lastRun!.id])"
      />
      <Badge
        v-if="standing"
        :tone="standing.tone"
        :icon="standing.icon"
        :data-tip="standing.tip"
        data-testid="standing"
      >
        {{ standing.text }}
      </Badge>
    </template>
    <template #result><ResultTab /></template>
    <template #cost><CostTab /></template>
    <template #lines><LinesTab /></template>
    <template #problems><ProblemsTab /></template>
    <template #python><PythonTab /></template>
  </Tabs>
</template>
