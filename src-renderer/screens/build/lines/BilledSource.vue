<!-- A Python file, with each line's share of the bill in its margin. -->
<script setup lang="ts">
import { computed, nextTick, ref, watch } from 'vue'
import { formatCount, formatInteger, formatPercent, formatScientific } from '#shared/format'
import type { LineBill } from '#shared/meter/by-line'
import type { Finding } from '#shared/meter/call-groups'
import PythonCode from '../../../components/PythonCode.vue'
import { toneIcons } from '../../../components/tone'
import { findingTones } from './findings'

const props = defineProps<{
  text: string
  lines: LineBill['byLine']
  total: number
  findings: Finding[]
  /** The line to bring into view. A new object brings it again. */
  shown?: { line: number }
}>()
const margin = ref<HTMLElement>()

const rows = computed(() => {
  const billed = new Map(props.lines.map((row) => [row.line, row]))
  const numbers = new Set([
    ...billed.keys(),
    ...props.findings.map(({ line }) => line!),
    props.shown?.line ?? 0,
  ])
  return [...numbers].filter(Boolean).map((line) => {
    const { flops = 0, calls = 0, withCalled = 0, operations = [] } = billed.get(line) ?? {}
    const own = `${formatInteger(flops)} FLOPs in ${formatCount(calls, 'call')}: ${operations.join(', ')}`
    const called = `${formatInteger(withCalled - flops)} FLOPs in the functions that it calls`
    const findings = props.findings.filter((finding) => finding.line === line)
    return {
      ...{ line, flops, calls, withCalled, findings },
      tip: [calls > 0 && own, withCalled > flops && called].filter(Boolean).join('\n') || undefined,
    }
  })
})
const percent = (flops: number): string => `${(100 * flops) / Math.max(1, props.total)}%`

watch(
  () => props.shown,
  async () => {
    await nextTick()
    margin.value?.querySelector('.shown')?.scrollIntoView({ block: 'center' })
  },
  { immediate: true },
)
</script>

<template>
  <PythonCode :source="text">
    <template #margin>
      <div
        ref="margin"
        class="margin small"
        :class="{ billed: lines.length > 0 }"
        role="list"
        aria-label="Bill by line"
      >
        <div
          v-for="{ line, flops, calls, withCalled, findings, tip } in rows"
          :key="line"
          class="line"
          :class="{ shown: line === shown?.line, muted: flops < total / 1000 }"
          :style="{ top: `calc(${line - 1} * var(--line))` }"
          role="listitem"
          :aria-label="`Line ${line}`"
        >
          <template v-if="lines.length > 0">
            <span
              class="bar"
              :style="{ '--own': percent(flops), '--all': percent(withCalled) }"
              :data-tip="tip"
            >
              {{ withCalled > 0 ? formatPercent(withCalled / total) : '' }}
            </span>
            <span class="flops" :data-tip="tip">{{
              withCalled > 0 ? formatScientific(withCalled) : ''
            }}</span>
            <span class="calls muted" :data-tip="tip">{{ calls > 0 ? `×${formatInteger(calls)}` : '' }}</span>
          </template>
          <span class="mark" :data-tip="findings.map(({ message }) => message).join('\n') || undefined">
            <component
              :is="toneIcons[findingTones[findings[0].level]]"
              v-if="findings.length > 0"
              :size="14"
              :style="{ color: `var(--${findingTones[findings[0].level]})` }"
              aria-hidden="true"
            />
          </span>
        </div>
      </div>
    </template>
  </PythonCode>
</template>

<style scoped>
.margin {
  position: relative;
  flex: none;
  width: 26px;

  &.billed {
    width: 200px;
  }
}

.line {
  position: absolute;
  inset-inline: 0;
  display: flex;
  align-items: center;
  height: var(--line);
  padding-left: 6px;
  text-align: right;

  &.shown {
    box-shadow: inset 3px 0 var(--accent);
    background: var(--accent-soft);
  }
}

.bar {
  width: 62px;
  padding-right: 4px;
  background: linear-gradient(
    to right,
    color-mix(in srgb, var(--accent) 30%, transparent) var(--own),
    var(--surface-sunken) 0 var(--all),
    transparent 0
  );
}

.flops {
  width: 60px;
}

.calls {
  width: 52px;
}

.mark {
  display: grid;
  place-items: center end;
  width: 20px;
}
</style>
