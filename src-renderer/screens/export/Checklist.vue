<script setup lang="ts">
import { CircleDashed } from '@lucide/vue'
import { computed } from 'vue'
import { formatCount } from '#shared/format'
import type { CheckItem } from '#shared/meter/checklist'
import Badge from '../../components/Badge.vue'
import Panel from '../../components/Panel.vue'
import { useDocument } from '../../stores/document'
import { visit } from '../build/problems'
import StateIcon from './StateIcon.vue'

const { items } = defineProps<{ items: CheckItem[]; isExporting: boolean }>()
const document = useDocument()
const count = (state: CheckItem['state']): number => items.filter((item) => item.state === state).length
/** The trial is left for the export where it would take more than a moment. */
const isUntried = computed(() => count('fail') === 0 && !items.some(({ id }) => id === 'trial'))
const summary = computed(() => {
  if (count('fail') > 0) return { tone: 'danger', text: 'Would fail on the grader' } as const
  if (isUntried.value && count('warn') === 0) return { tone: undefined, text: 'Not yet run' } as const
  return count('warn') > 0
    ? ({ tone: 'warning', text: formatCount(count('warn'), 'warning') } as const)
    : ({ tone: 'good', text: 'Ready' } as const)
})
</script>

<template>
  <Panel title="Checklist" flush>
    <template #actions
      ><Badge :tone="summary.tone" class="summary">{{ summary.text }}</Badge></template
    >
    <ul>
      <li v-for="item in items" :key="item.id">
        <div class="row">
          <StateIcon :state="item.state" />
          <span class="title">{{ item.title }}</span>
          <span class="grow reading small" :class="{ muted: item.state === 'pass' }">{{ item.reading }}</span>
        </div>
        <p v-if="item.remedy" class="small">
          {{ item.remedy }}
          <button v-if="item.lever" class="link" @click="visit(item.lever)">
            Go to {{ item.lever.title }}, in {{ document.titleOf(item.lever.block) }}
          </button>
          <button v-else-if="item.block" class="link" @click="visit(item)">
            Go to {{ document.titleOf(item.block) }}
          </button>
        </p>
      </li>
      <li v-if="isUntried" class="row" role="status">
        <CircleDashed :size="16" class="muted" aria-hidden="true" />
        <span class="title">Trial</span>
        <span class="grow reading small muted">{{
          isExporting ? 'running on one MLP…' : 'exporting first runs it on one MLP'
        }}</span>
      </li>
    </ul>
  </Panel>
</template>

<style scoped>
.summary {
  margin-right: 6px;
}

ul {
  padding: 6px 14px;
}

li {
  padding: 4px 0;
}

.title {
  white-space: nowrap;
}

.reading {
  font-variant-numeric: tabular-nums;
  text-align: right;
}

p {
  margin: 2px 0 2px 24px;
}
</style>
