<script setup lang="ts">
import { Columns3 } from '@lucide/vue'
import { computed } from 'vue'
import { formatCount, formatInteger } from '#shared/format'
import Button from '../../components/Button.vue'
import Popover from '../../components/Popover.vue'
import Select from '../../components/Select.vue'
import { roundTitle } from '../../frame/labels'
import { useRuns } from '../../stores/runs'
import { columnIds, columns, type ColumnId, type View } from './table'

const MARKS = [
  { value: 'all', label: 'Any mark' },
  { value: 'kept', label: 'Kept' },
  { value: 'killed', label: 'Killed' },
  { value: 'unmarked', label: 'Unmarked' },
] as const

const { count } = defineProps<{ count: number }>()
const view = defineModel<View>('view', { required: true })
const search = defineModel<string>('search', { required: true })
const runs = useRuns()

const rounds = computed(() => {
  const labels = new Set([view.value.round, ...runs.all.map(({ roundLabel }) => roundLabel)].filter(Boolean))
  return [
    { value: '', label: 'All rounds' },
    ...[...labels].map((label) => ({ value: label, label: roundTitle(label) })),
  ]
})
const tally = computed(() => {
  const part = count < runs.all.length ? `${formatInteger(count)} of ` : ''
  const chosen = runs.selected.length > 1 ? `, ${formatInteger(runs.selected.length)} selected` : ''
  return part + formatCount(runs.all.length, 'run') + chosen
})

function toggle(id: ColumnId): void {
  const { hidden } = view.value
  view.value = {
    ...view.value,
    hidden: hidden.includes(id) ? hidden.filter((other) => other !== id) : [...hidden, id],
  }
}
</script>

<template>
  <div class="row filters">
    <input
      v-model="search"
      class="input"
      type="search"
      aria-label="Search runs"
      placeholder="Search names and notes"
    />
    <Select v-model="view.round" aria-label="Show round" :options="rounds" />
    <Select v-model="view.mark" aria-label="Show mark" :options="MARKS" />
    <span class="grow truncate small muted" role="status">{{ tally }}</span>
    <Popover label="Columns" :width="200" align="end">
      <template #trigger><Button variant="ghost" :icon="Columns3" label="Columns" /></template>
      <label v-for="id in columnIds.slice(1)" :key="id" class="row">
        <input type="checkbox" :checked="!view.hidden.includes(id)" @change="toggle(id)" />
        {{ columns[id].title }}
      </label>
    </Popover>
  </div>
</template>

<style scoped>
.filters {
  padding: 8px 8px 8px 14px;
  border-bottom: 1px solid var(--border);

  > input {
    width: 200px;
  }

  > select {
    width: 120px;
  }
}
</style>
