<!-- ECharts draws the figure. The pointer and the layer cursor are handled here, so neither redraws it. -->
<script setup lang="ts">
import { clamp, useElementSize } from '@vueuse/core'
import {
  computed,
  onBeforeUnmount,
  onDeactivated,
  shallowRef,
  useTemplateRef,
  watch,
  watchPostEffect,
} from 'vue'
import { useFocus } from '../stores/focus'
import { useTheme } from '../stores/theme'
import { init, type ECharts } from './echarts'
import type { Figure, Point } from './figure'
import { fromPixel, nearestPlace, plotBox, targetNear, toPixel } from './layout'
import { optionOf } from './option'
import Tooltip from './Tooltip.vue'

const { figure } = defineProps<{ figure: Figure }>()
const emit = defineEmits<{ openRun: [id: number] }>()
const [focus, theme] = [useFocus(), useTheme()]

const host = useTemplateRef('host')
const { width, height } = useElementSize(host)
const box = computed(() => plotBox(figure, { width: width.value, height: height.value }))
const litRunId = computed(() => figure.marks.find(({ runId }) => runId === focus.hoveredRunId)?.runId ?? null)

let chart: ECharts | undefined
watchPostEffect(() => {
  const size = { width: width.value, height: height.value }
  if (!host.value || !size.width || !size.height) return
  chart ??= init(host.value, null, { renderer: 'svg', ...size })
  if (chart.getWidth() !== size.width || chart.getHeight() !== size.height) chart.resize(size)
  chart.setOption(optionOf({ figure, box: box.value, theme: theme.resolved, litRunId: litRunId.value }), true)
})

const pointer = shallowRef<{ inPlot: Point; inWindow: Point } | null>(null)
const target = computed(() => pointer.value && targetNear(figure, box.value, pointer.value.inPlot))
const under = computed(() => pointer.value && fromPixel(figure, box.value, pointer.value.inPlot))
const tip = computed(() => target.value?.tip ?? (under.value && figure.tipAt?.(under.value)))
const ring = computed(() => target.value && toPixel(figure, box.value, target.value.at))
watch(
  () => target.value?.runId ?? null,
  (runId) => (focus.hoveredRunId = runId),
  { flush: 'sync' },
)

const layer = computed(() => figure.layers && focus.layerWithin(figure.layers.depth))
const cursor = computed(() => {
  if (!figure.layers) return null
  const [from, to] = [layer.value! - 0.5, layer.value! + 0.5]
  const { x, y } = figure
  const corners: Point[] =
    figure.layers.axis === 'x'
      ? [
          [from, y.max],
          [to, y.min],
        ]
      : [
          [x.min, from],
          [x.max, to],
        ]
  const [[left, top], [right, bottom]] = corners.map((corner) => toPixel(figure, box.value, corner))
  return { left: `${left}px`, top: `${top}px`, width: `${right - left}px`, height: `${bottom - top}px` }
})

const slider = computed(() =>
  figure.layers
    ? {
        role: 'slider',
        tabindex: 0,
        'aria-valuemin': 1,
        'aria-valuemax': figure.layers.depth,
        'aria-valuenow': layer.value,
        'aria-label': `Layer cursor on ${figure.title}`,
      }
    : { role: 'img', 'aria-label': `${figure.title}. ${figure.caption}` },
)

function follow(event: PointerEvent): void {
  const { left, top } = host.value!.getBoundingClientRect()
  pointer.value = {
    inPlot: [event.clientX - left, event.clientY - top],
    inWindow: [event.clientX, event.clientY],
  }
  if (event.buttons === 1 && figure.layers && under.value) {
    focus.layer = nearestPlace(under.value[figure.layers.axis === 'x' ? 0 : 1], figure.layers.depth)
  }
}

function step(by: number): void {
  if (figure.layers) focus.layer = clamp(layer.value! + by, 1, figure.layers.depth)
}

const leave = (): null => (pointer.value = null)
onDeactivated(leave)
onBeforeUnmount(() => {
  leave()
  chart?.dispose()
})
</script>

<template>
  <div
    class="plot"
    :class="{ opens: target?.runId, layered: figure.layers }"
    v-bind="slider"
    @pointermove="follow"
    @pointerdown="follow"
    @pointerleave="leave"
    @click="target?.runId && emit('openRun', target.runId)"
    @keydown.left.up.prevent="step(-1)"
    @keydown.right.down.prevent="step(1)"
  >
    <div ref="host" class="host" aria-hidden="true" />
    <div v-if="cursor" class="cursor" :class="figure.layers!.axis" :style="cursor" />
    <div v-if="ring" class="ring" :style="{ left: `${ring[0]}px`, top: `${ring[1]}px` }" />
    <Tooltip v-if="tip && pointer" :tip="tip" :at="pointer.inWindow" />
  </div>
</template>

<style scoped>
.plot {
  position: relative;
  flex: 1;
  min-height: 90px;
  overflow: hidden;
  user-select: none;

  > * {
    position: absolute;
    pointer-events: none;
  }
}

.layered {
  cursor: crosshair;
}

.opens {
  cursor: pointer;
}

.host {
  inset: 0;
}

.cursor.x {
  background: color-mix(in srgb, var(--accent) 11%, transparent);
}

.cursor.y {
  outline: 1.5px solid var(--text);
}

.ring {
  width: 18px;
  height: 18px;
  margin: -9px;
  border: 1.5px solid var(--text);
  border-radius: 50%;
}
</style>
