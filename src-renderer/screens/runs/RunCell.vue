<script setup lang="ts">
import { Check, CircleAlert, Pin, TriangleAlert, X } from '@lucide/vue'
import { computed } from 'vue'
import type { BriefPairing } from '#shared/api/experiments'
import type { RunSummary } from '#shared/api/runs'
import {
  formatCount,
  formatFactor,
  formatInterval,
  formatPercent,
  formatRatio,
  missing,
} from '#shared/format'
import { colourOf, runStyle } from '../../charts/palette'
import Quantity from '../../charts/Quantity.vue'
import RunName from '../../charts/RunName.vue'
import Badge from '../../components/Badge.vue'
import { roundTitle } from '../../frame/labels'
import { useTheme } from '../../stores/theme'
import { formatWhen } from '../../frame/when'
import Sparkline from './Sparkline.vue'
import type { ColumnId } from './table'

const { run, column, pairing } = defineProps<{
  run: RunSummary
  column: ColumnId
  isBaseline: boolean
  /** Null where there is none to be had, and undefined until it is known. */
  pairing?: BriefPairing | null
}>()
const theme = useTheme()

const caution = computed(() => {
  if (run.failedMlps) return `${formatCount(run.failedMlps, 'MLP')} failed`
  if (!run.resolved) return 'Below what this truth resolves'
  if (run.noiseFloor === null) return "Its truth's noise is unknown, and left in the score"
  return run.fitted ? 'Scored on MLPs that it was fitted on' : null
})

const hasNoVerdict = computed(() => ['failed', 'fitted', 'disputed'].includes(pairing?.outcome ?? ''))

/** The interval reads in the same direction as the ratio beside it. */
const bounds = computed(() => {
  if (!pairing?.interval || !pairing.ratio) return 'no bound'
  const [low, high] = pairing.interval
  return formatInterval(pairing.ratio < 1 ? [1 / high, 1 / low] : [low, high], formatFactor)
})

const text = computed(() => {
  const texts: Partial<Record<ColumnId, string>> = {
    round: roundTitle(run.roundLabel),
    mlps: `${run.mlpCount}${run.repeats > 1 ? ` × ${run.repeats}` : ''}, ${run.suiteLabel}`,
    hypothesis: run.hypothesis,
    backend: run.backend,
  }
  return column === 'created' ? formatWhen(run.createdAt) : texts[column]
})
</script>

<template>
  <template v-if="column === 'name'">
    <RunName :run="run" />
    <Pin v-if="isBaseline" :size="13" class="muted" role="img" aria-label="Baseline" />
    <span v-if="caution" class="caution" role="img" :aria-label="caution" :data-tip="caution">
      <CircleAlert v-if="run.failedMlps" :size="14" color="var(--danger)" />
      <TriangleAlert v-else :size="14" color="var(--warning)" />
    </span>
  </template>
  <template v-else-if="column === 'mark'">
    <Badge v-if="run.mark === 'kept'" tone="good" :icon="Check">Kept</Badge>
    <Badge v-else-if="run.mark" :icon="X">Killed</Badge>
  </template>
  <Quantity v-else-if="column === 'score'" class="score" :value="run.correctedScore" />
  <Quantity v-else-if="column === 'mse'" :value="run.correctedMse" />
  <Quantity v-else-if="column === 'official'" :value="run.officialScore" />
  <Quantity v-else-if="column === 'utilization'" :value="run.utilization" :format="formatPercent" />
  <span v-else-if="column === 'interval'" class="number small muted">{{ formatInterval(run.interval) }}</span>
  <Sparkline
    v-else-if="column === 'layers'"
    :logs="run.sparkline"
    :colour="colourOf(runStyle(run.id).ink, theme.resolved)"
  />
  <template v-else-if="column === 'ratio'">
    <span v-if="isBaseline" class="muted">baseline</span>
    <span v-else-if="hasNoVerdict" class="muted" :data-tip="pairing!.verdict">no verdict</span>
    <span v-else-if="pairing" class="number" :data-tip="pairing.verdict">
      <span :class="pairing.outcome">{{ formatRatio(pairing.ratio) }}</span>
      <span v-if="pairing.ratio && pairing.outcome !== 'same'" class="small muted"> ({{ bounds }})</span>
    </span>
    <span v-else-if="pairing === null" class="muted" data-tip="It shares no MLP with the baseline">{{
      missing
    }}</span>
  </template>
  <span v-else class="truncate muted" :title="text">{{ text }}</span>
</template>

<style scoped>
.score,
.better,
.worse {
  font-weight: 550;
}

.better {
  color: var(--good);
}

.worse {
  color: var(--danger);
}

.caution {
  display: flex;
}
</style>
