<script setup lang="ts">
import type { AblatedChange, Ablation } from '#shared/api/studies'
import { outcomeWords } from '#shared/contest/family'
import { formatFactor, formatInterval, formatPercent } from '#shared/format'
import { changeText } from '#shared/pipeline/changes'
import Badge from '../../components/Badge.vue'
import Button from '../../components/Button.vue'
import type { Tone } from '../../components/tone'
import { useApply } from './apply'

const { row, request, isOwn } = defineProps<{
  row: AblatedChange
  request: Ablation['request']
  isOwn: boolean
}>()
const TONES: Partial<Record<AblatedChange['outcome'], Tone>> = { better: 'good', worse: 'danger' }

const { isInPlace, apply } = useApply(() => ({
  origin: request.pipeline,
  round: request.suite.round,
  settings: [row.change],
  isOwn,
}))
</script>

<template>
  <tr>
    <th scope="row" class="mono">{{ changeText(row.change) }}</th>
    <td class="number">{{ formatFactor(row.ratio) }}</td>
    <td class="number muted">{{ formatInterval(row.interval, formatFactor) }}</td>
    <td class="number">{{ formatFactor(row.mseRatio) }}</td>
    <td class="number">{{ formatPercent(row.score.utilization) }}</td>
    <td>
      <Badge v-if="row.failure" tone="danger" :data-tip="row.failure">fails</Badge>
      <Badge v-else :tone="TONES[row.outcome]">{{ outcomeWords[row.outcome] }}</Badge>
    </td>
    <td class="number">
      <Button variant="ghost" small @click="apply">{{ isInPlace ? 'Apply' : 'Open' }}</Button>
    </td>
  </tr>
</template>
