<script setup lang="ts">
import { Check, CircleDashed, X } from '@lucide/vue'
import type { KillTest } from '#shared/contest/kill-tests'
import type { RunSummary } from '#shared/api/runs'
import RunName from '../../charts/RunName.vue'
import Badge from '../../components/Badge.vue'
import Panel from '../../components/Panel.vue'
import Sentence from '../../components/Sentence.vue'
import { killCriteria } from './kill-criteria'

const { tests } = defineProps<{ tests: KillTest[]; runs: readonly RunSummary[] }>()

const STATES = {
  killed: { tone: 'danger', icon: X },
  survives: { tone: 'good', icon: Check },
  untested: { icon: CircleDashed },
} as const

const testsOf = (id: number, wanted: string): KillTest[] =>
  tests.filter(({ runId, criterion }) => runId === id && criterion === wanted)
</script>

<template>
  <Panel title="Kill criteria" subtitle="From the Phase 1 write-up" flush>
    <table class="table">
      <thead>
        <tr>
          <th scope="col">Run</th>
          <th v-for="(title, criterion) in killCriteria" :key="criterion" scope="col">{{ title }}</th>
        </tr>
      </thead>
      <tbody>
        <tr v-for="run in runs" :key="run.id">
          <td><RunName :run="run" /></td>
          <td v-for="(_, criterion) in killCriteria" :key="criterion">
            <div v-for="{ state, message } in testsOf(run.id, criterion)" :key="message" class="row">
              <Badge v-bind="STATES[state]" class="state">{{ state }}</Badge>
              <Sentence class="small muted" :text="message" />
            </div>
          </td>
        </tr>
      </tbody>
    </table>
  </Panel>
</template>

<style scoped>
.table {
  table-layout: fixed;

  th:first-child {
    width: 22%;
  }

  td {
    padding-block: 6px;
    overflow-wrap: anywhere;
  }
}

.state {
  flex: none;
  text-transform: capitalize;
}
</style>
