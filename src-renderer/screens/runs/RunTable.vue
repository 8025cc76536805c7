<!-- Only the rows in view exist. The baseline's row is held under the header. -->
<script setup lang="ts">
import { ArrowDown, ArrowUp } from '@lucide/vue'
import { defaultRangeExtractor, useVirtualizer, type Range } from '@tanstack/vue-virtual'
import { clamp } from '@vueuse/core'
import { computed, nextTick, onActivated, useTemplateRef, watch } from 'vue'
import type { RunSummary } from '#shared/api/runs'
import { api } from '../../bridge'
import { delimited } from '../../charts/csv'
import { useAnswer } from '../../stores/answer'
import { useFocus } from '../../stores/focus'
import { useRuns } from '../../stores/runs'
import RunCell from './RunCell.vue'
import { select } from './selection'
import { columnOf, runsTable, shownColumns, type ColumnId, type View } from './table'

const ROW_HEIGHT = 32

const { rows } = defineProps<{ rows: RunSummary[] }>()
const view = defineModel<View>('view', { required: true })
const [runs, focus] = [useRuns(), useFocus()]

const scroller = useTemplateRef('scroller')
const virtualizer = useVirtualizer(
  computed(() => ({
    count: rows.length,
    getScrollElement: () => scroller.value,
    estimateSize: () => ROW_HEIGHT,
    overscan: 4,
    scrollPaddingStart: runs.baseline ? ROW_HEIGHT : 0,
    scrollPaddingEnd: ROW_HEIGHT,
    rangeExtractor: (range: Range) => [...new Set([0, ...defaultRangeExtractor(range)])],
  })),
)
const inView = computed(() =>
  virtualizer.value
    .getVirtualItems()
    .filter(({ index }) => index < rows.length)
    .map(({ index }) => ({ index, run: rows[index] })),
)
const shown = computed(() => shownColumns(view.value, rows, runs.baseline !== undefined))
const layout = computed(() => {
  const widths = shown.value.map((id) => columnOf(id).width)
  return {
    '--columns': `34px minmax(${widths[0]}px, 1fr) ${widths
      .slice(1)
      .map((width) => `${width}px`)
      .join(' ')}`,
    '--row-height': `${ROW_HEIGHT}px`,
    minWidth: `${widths.reduce((sum, width) => sum + width, 34)}px`,
    height: `${(rows.length + 1) * ROW_HEIGHT}px`,
  }
})

const ratios = useAnswer(
  () =>
    runs.baseline ? { baselineId: runs.baseline.id, runIds: inView.value.map(({ run }) => run.id) } : null,
  async (asked) => {
    const found = await api.ratiosToBaseline(asked)
    return { baselineId: asked.baselineId, byRun: new Map(asked.runIds.map((id, at) => [id, found[at]])) }
  },
).answer
const pairings = computed(() =>
  ratios.value?.baselineId === runs.baseline?.id ? ratios.value?.byRun : undefined,
)

const selected = computed(() => new Set(runs.selectedIds))
const ids = computed(() => rows.map(({ id }) => id))
const cursor = computed(() => ids.value.indexOf(runs.selectedIds.at(-1) ?? 0))
const isAllSelected = computed(() => ids.value.length > 0 && ids.value.every((id) => selected.value.has(id)))

function choose(
  id: number,
  event: MouseEvent | KeyboardEvent,
  toggle = event.ctrlKey || event.metaKey,
): void {
  runs.selectedIds = select(runs.selectedIds, ids.value, id, { extend: event.shiftKey, toggle })
}

function move(by: number, event: KeyboardEvent): void {
  if (rows.length) choose(ids.value[clamp(cursor.value + by, 0, rows.length - 1)], event, false)
}

function sortBy(sort: ColumnId): void {
  view.value = {
    ...view.value,
    sort,
    descending: sort === view.value.sort ? !view.value.descending : sort === 'created',
  }
}

/** Rows paste into a spreadsheet at full precision. */
function copy(event: ClipboardEvent): void {
  if (event.defaultPrevented || !runs.selected.length) return
  event.clipboardData?.setData('text/plain', delimited(runsTable(runs.selected), '\t'))
  event.preventDefault()
}

const reveal = (): void => void (cursor.value >= 0 && virtualizer.value.scrollToIndex(cursor.value))
watch(
  () => runs.selectedIds,
  () => !isAllSelected.value && reveal(),
)
// A screen that was hidden comes back scrolled to the top, without saying so.
onActivated(async () => {
  scroller.value?.dispatchEvent(new Event('scroll'))
  await nextTick(reveal)
})
</script>

<template>
  <div
    ref="scroller"
    class="scroller"
    role="grid"
    aria-label="Runs"
    aria-multiselectable="true"
    tabindex="0"
    :aria-rowcount="rows.length + 1"
    @keydown.down.prevent="move(1, $event)"
    @keydown.up.prevent="move(-1, $event)"
    @keydown.home.prevent="move(-Infinity, $event)"
    @keydown.end.prevent="move(Infinity, $event)"
    @keydown.enter.self="cursor >= 0 && runs.inspect(ids[cursor])"
    @keydown.ctrl.a.prevent="runs.selectedIds = ids"
    @keydown.meta.a.prevent="runs.selectedIds = ids"
    @copy="copy"
  >
    <div class="sheet" role="rowgroup" :style="layout">
      <div class="line head" role="row" aria-rowindex="1">
        <div role="columnheader">
          <input
            type="checkbox"
            aria-label="Select all"
            :checked="isAllSelected"
            @change="runs.selectedIds = isAllSelected ? [] : ids"
          />
        </div>
        <div
          v-for="id in shown"
          :key="id"
          role="columnheader"
          :class="{ right: columnOf(id).isNumber }"
          :aria-sort="view.sort === id ? (view.descending ? 'descending' : 'ascending') : undefined"
        >
          <button v-if="columnOf(id).sortBy" class="row" @click="sortBy(id)">
            {{ columnOf(id).title }}
            <component
              :is="view.descending ? ArrowDown : ArrowUp"
              v-if="view.sort === id"
              :size="12"
              aria-hidden="true"
            />
          </button>
          <template v-else>{{ columnOf(id).title }}</template>
        </div>
      </div>
      <div
        v-for="{ index, run } in inView"
        :key="run.id"
        class="line"
        role="row"
        :class="{ pinned: run.id === runs.baseline?.id, lit: run.id === focus.hoveredRunId }"
        :style="{ top: `${(index + 1) * ROW_HEIGHT}px` }"
        :aria-rowindex="index + 2"
        :aria-selected="selected.has(run.id)"
        @click="choose(run.id, $event)"
        @dblclick="runs.inspect(run.id)"
        @pointermove="focus.hoveredRunId = run.id"
        @pointerleave="focus.hoveredRunId = null"
      >
        <div role="gridcell" @click.stop="choose(run.id, $event, true)" @dblclick.stop>
          <input
            type="checkbox"
            tabindex="-1"
            :aria-label="`Select run ${run.id}`"
            :checked="selected.has(run.id)"
          />
        </div>
        <div v-for="id in shown" :key="id" role="gridcell" :class="{ right: columnOf(id).isNumber }">
          <RunCell
            :run="run"
            :column="id"
            :is-baseline="run.id === runs.baseline?.id"
            :pairing="pairings?.get(run.id)"
          />
        </div>
      </div>
    </div>
  </div>
</template>

<style scoped>
.scroller {
  flex: 1;
  min-height: 100px;
  overflow: auto;
}

.sheet {
  position: relative;
}

.line {
  position: absolute;
  display: grid;
  grid-template-columns: var(--columns);
  width: 100%;
  height: var(--row-height);
  border-bottom: 1px solid var(--border);
  background: var(--surface);
  cursor: default;
  user-select: none;

  > div {
    display: flex;
    align-items: center;
    gap: 6px;
    min-width: 0;
    padding: 0 8px;
    white-space: nowrap;
  }

  :deep(.quantity) {
    user-select: none;
  }
}

.lit {
  background: var(--surface-sunken);
}

[aria-selected='true'] {
  background: var(--accent-soft);
}

.head,
.pinned {
  position: sticky;
  top: 0;
  z-index: 1;
}

.pinned {
  border-color: var(--border-strong);
}

.head {
  color: var(--text-muted);
  font-size: 12px;
  font-weight: 500;

  button {
    gap: 3px;
    height: 100%;
  }

  [aria-sort] {
    color: var(--text);
  }
}

.right {
  justify-content: end;
}

input {
  margin: 0 0 0 6px;
}
</style>
