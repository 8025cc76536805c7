<script setup lang="ts">
import { computed, ref } from 'vue'
import type { Comparison } from '#shared/api/experiments'
import type { RunSummary } from '#shared/api/runs'
import { missing } from '#shared/format'
import RunName from '../../charts/RunName.vue'
import Panel from '../../components/Panel.vue'
import Switch from '../../components/Switch.vue'

const { settings } = defineProps<{ settings: Comparison['settings']; runs: readonly RunSummary[] }>()
const onlyDifferences = ref(true)
const shown = computed(() => settings.filter(({ differs }) => differs || !onlyDifferences.value))
</script>

<template>
  <Panel
    title="Settings"
    :subtitle="`${settings.filter(({ differs }) => differs).length} of ${settings.length} differ`"
    flush
  >
    <template #actions>
      <label class="row small">Differences only <Switch v-model="onlyDifferences" /></label>
    </template>
    <div v-if="shown.length" class="scroller" tabindex="0" role="group" aria-label="Settings by run">
      <table class="table">
        <thead>
          <tr>
            <th scope="col">Setting</th>
            <th v-for="run in runs" :key="run.id" scope="col"><RunName :run="run" /></th>
          </tr>
        </thead>
        <tbody>
          <tr v-for="{ label, values } in shown" :key="label">
            <th scope="row" class="mono">{{ label }}</th>
            <td
              v-for="(value, index) in values"
              :key="index"
              :class="value !== null && value !== values[0] ? 'changed' : 'muted'"
            >
              {{ value ?? missing }}
            </td>
          </tr>
        </tbody>
      </table>
    </div>
    <p v-else class="muted">These runs have the same blocks, parameters and conditions.</p>
  </Panel>
</template>

<style scoped>
.scroller {
  max-height: 290px;
  overflow: auto;
}

.table :is(th, td) {
  height: 26px;
  max-width: 220px;
  overflow-wrap: break-word;
}

.changed {
  font-weight: 550;
}

p {
  padding: 14px;
}
</style>
