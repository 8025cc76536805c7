<!-- Error by layer, with the run before as a faint line, and the selected block's own error. -->
<script setup lang="ts">
import { watchDebounced } from '@vueuse/core'
import { computed, shallowRef } from 'vue'
import type { BlockErrors } from '#shared/api/runs'
import type { Score } from '#shared/contest/score-types'
import { splitWire } from '#shared/pipeline/wiring'
import { api } from '../../../bridge'
import Chart from '../../../charts/Chart.vue'
import { errorByLayer } from '../../../charts/figures/error-by-layer'
import { chartSource } from '../../../charts/source'
import { portFor } from '../../../editing/connections'
import { useCanvas } from '../../../stores/canvas'
import { useCatalogue } from '../../../stores/catalogue'
import { useDocument } from '../../../stores/document'
import { oneAtATime } from '../../../stores/one-at-a-time'
import { useResult } from '../../../stores/result'

const { score } = defineProps<{ score: Score }>()
const [canvas, document, result, { declaration }] = [useCanvas(), useDocument(), useResult(), useCatalogue()]
const own = shallowRef<BlockErrors | null>(null)

const wanted = computed(() => {
  const block = document.selectedBlock
  if (!block || block.bypass || !['stored', 'live'].includes(result.standing)) return undefined
  const isInner = canvas.used?.has(block.id) && block.id !== splitWire(document.pipeline.output).block
  return isInner && portFor(declaration(block.type), 'outputs', 'estimate') ? block.id : undefined
})

const load = oneAtATime(async () => {
  const [block, subject] = [wanted.value, result.subject]
  // It is only an extra line on the chart, so a block that has none to give stays quiet.
  own.value = block && subject ? await api.blockErrors({ subject, block }).catch(() => null) : null
})
watchDebounced([wanted, () => score], load, { debounce: 120, immediate: true })

const figure = computed(() => {
  const block = own.value && own.value.block === wanted.value ? own.value : undefined
  return errorByLayer({
    score,
    previous: result.previous?.score,
    block: block && { name: document.titleOf(block.block), layerMse: block.layerMse },
  })
})
const source = computed(() =>
  chartSource(result.lastRun?.score === score ? result.lastRun : null, document.pipeline),
)
</script>

<template>
  <Chart :figure="figure" :source="source" />
</template>
