<!-- Where the bill goes: blocks that open into routines and operations, and the chosen row by layer. -->
<script setup lang="ts">
import { ChevronRight } from '@lucide/vue'
import { refDebounced } from '@vueuse/core'
import { computed, reactive, ref, watch } from 'vue'
import { roundLabel } from '#shared/contest/suite'
import { formatInteger, formatPercent, formatScientific } from '#shared/format'
import { api } from '../../../bridge'
import Chart from '../../../charts/Chart.vue'
import { costByLayer } from '../../../charts/figures/cost-by-layer'
import { familyColour } from '../../../components/blocks'
import { roundTitle } from '../../../frame/labels'
import { useAnswer } from '../../../stores/answer'
import { useCatalogue } from '../../../stores/catalogue'
import { useCheck } from '../../../stores/check'
import { useConditions } from '../../../stores/conditions'
import { useDocument } from '../../../stores/document'
import { costRows, together, type CostRow } from './cost-rows'

const [catalogue, check, conditions, document] = [useCatalogue(), useCheck(), useConditions(), useDocument()]
const toggled = reactive(new Map<string, boolean>())
const chosenKey = ref<string>()

// Asked once the meter has its answer and the edits pause, so that it is never in the meter's way.
const current = computed(() => JSON.stringify([check.fingerprint, check.bill]))
const settled = refDebounced(current, 120)
const { answer, isPending } = useAnswer(
  () => settled.value,
  () => api.cost({ pipeline: document.pipeline, round: conditions.current.suite.round }),
)

const parts = computed(() => answer.value?.parts ?? [])
const budget = computed(() => answer.value!.round.flopBudget)
/** The block selected on the canvas starts open, or else the one that pays most. */
const leading = computed(
  () => parts.value.find(({ name }) => name === document.selectedBlock?.id) ?? parts.value[0],
)
const isOpen = ({ key, part }: CostRow): boolean => toggled.get(key) ?? part === leading.value
const rows = computed(() => costRows(parts.value, isOpen, document.titleOf))
const chosen = computed(() => rows.value.find(({ key }) => key === chosenKey.value))
const figure = computed(() => {
  const row = chosen.value
  const name = !row
    ? 'The whole bill'
    : row.depth > 0
      ? `${document.titleOf(row.block)}: ${row.title}`
      : row.title
  return costByLayer(name, row?.part ?? together('', parts.value), budget.value)
})

const colourOf = ({ block }: CostRow): string =>
  familyColour(catalogue.declaration(document.blocks.get(block)?.type ?? '')?.family)

function choose(row: CostRow): void {
  chosenKey.value = row.key === chosenKey.value ? undefined : row.key
  if (chosenKey.value) toggled.set(row.key, true)
}

watch(
  () => [document.id, document.selectedBlock?.id].join(),
  () => toggled.clear(),
)
</script>

<template>
  <div v-if="rows.length" class="parts" :class="{ stale: isPending || settled !== current }">
    <div class="list small" tabindex="0">
      <table class="table" aria-label="Where the bill goes">
        <thead>
          <tr>
            <th>Where it goes</th>
            <th class="number">FLOPs</th>
            <th class="number calls">Calls</th>
            <th class="number" colspan="2">C/B</th>
          </tr>
        </thead>
        <tbody>
          <tr
            v-for="row in rows"
            :key="row.key"
            :class="[row.part.kind, { chosen: row === chosen }]"
            @pointerenter="document.hovered = row.block"
            @pointerleave="document.hovered = null"
          >
            <td class="name">
              <div class="row" :style="{ paddingLeft: `${14 * row.depth}px` }">
                <button
                  v-if="row.canOpen"
                  class="opener"
                  :aria-label="`Parts of ${row.title}`"
                  :aria-expanded="isOpen(row)"
                  @click="toggled.set(row.key, !isOpen(row))"
                >
                  <ChevronRight :size="14" aria-hidden="true" />
                </button>
                <span v-else class="opener" />
                <button
                  class="grow truncate title"
                  :aria-pressed="row === chosen"
                  :data-tip="row.part.doc"
                  @click="choose(row)"
                >
                  {{ row.title }}
                </button>
              </div>
            </td>
            <td class="number" :data-tip="formatInteger(row.part.flops)">
              {{ formatScientific(row.part.flops) }}
            </td>
            <td class="number calls">{{ formatInteger(row.part.calls) }}</td>
            <td class="bar">
              <div
                :style="{
                  width: `${(100 * row.part.effectiveCompute) / parts[0].effectiveCompute}%`,
                  background: colourOf(row),
                }"
              />
            </td>
            <td class="number share">{{ formatPercent(row.part.effectiveCompute / budget) }}</td>
          </tr>
        </tbody>
      </table>
    </div>
    <Chart
      v-if="(chosen ? [chosen.part] : parts).every(({ parts, kind }) => kind !== 'block' || parts.length > 0)"
      class="layers"
      :figure="figure"
      :source="{ Pipeline: document.pipeline.name, Round: roundTitle(roundLabel(answer!.round)) }"
      :captioned="Boolean(chosen?.part.doc)"
    />
  </div>
</template>

<style scoped>
.parts {
  display: flex;
  container-type: inline-size;
}

.stale > * {
  opacity: 0.5;
  transition: opacity var(--quick) 300ms;
}

.list {
  flex: 3;
  min-width: 0;
  overflow: auto;
}

.layers {
  flex: 2;
  border-left: 1px solid var(--border);
}

@container (width < 700px) {
  .calls,
  .layers :deep(.caption) {
    display: none;
  }

  .table .bar {
    min-width: 40px;
  }
}

.table td {
  height: 24px;
  border-bottom: 0;
}

.table :is(th, td) {
  padding: 0 6px;

  &:last-child {
    padding-right: 12px;
  }
}

.table th:first-child {
  padding-left: 14px;
}

.name {
  width: 100%;
  max-width: 0;

  .row {
    gap: 0;
  }
}

.opener {
  display: grid;
  flex: none;
  place-items: center;
  width: 24px;
  height: 24px;
  color: var(--text-muted);

  &[aria-expanded='true'] > svg {
    rotate: 90deg;
  }
}

.title {
  height: 24px;
}

.block :is(.title, .share) {
  font-weight: 600;
}

.operation .title {
  font-family: var(--font-mono);
}

.table tr.chosen {
  background: var(--accent-soft);
}

.bar {
  min-width: 110px;

  > div {
    min-width: 1px;
    height: 8px;
    border-radius: 2px;
  }

  tr:not(.block) & > div {
    opacity: 0.55;
  }
}
</style>
