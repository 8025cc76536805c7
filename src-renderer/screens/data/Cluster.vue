<script setup lang="ts">
import { Server } from '@lucide/vue'
import { useIntervalFn } from '@vueuse/core'
import { computed, ref } from 'vue'
import { formatCount, formatInteger } from '#shared/format'
import { api } from '../../bridge'
import Button from '../../components/Button.vue'
import Callout from '../../components/Callout.vue'
import EmptyState from '../../components/EmptyState.vue'
import ShellCommand from '../../components/ShellCommand.vue'
import { useAnswer } from '../../stores/answer'
import { useCluster } from '../../stores/cluster'

const cluster = useCluster()
const typed = ref(cluster.server?.url ?? '')
const poll = ref(0)
useIntervalFn(() => poll.value++, 2000)

// A failure is an answer too, so that it stays on screen between polls.
const { answer } = useAnswer(
  () => cluster.server && { queue: cluster.server.url, poll: poll.value },
  (asked) =>
    api.clusterStatus(asked).then(
      (status) => ({ status, fault: null }),
      (error: Error) => ({ status: null, fault: error.message }),
    ),
)
const workers = computed(() => answer.value?.status?.workers ?? [])
const sumOf = (key: 'cores' | 'busy' | 'tasksDone' | 'forwardsPerSecond'): number =>
  workers.value.reduce((sum, worker) => sum + worker[key], 0)

async function toggle(): Promise<void> {
  if (cluster.server) cluster.disconnect()
  else await cluster.connect(typed.value.trim())
}
</script>

<template>
  <form class="row toolbar" @submit.prevent="toggle">
    <input
      v-if="cluster.server"
      class="input grow"
      aria-label="Queue"
      :value="cluster.server.address"
      disabled
    />
    <input
      v-else
      v-model="typed"
      class="input grow"
      aria-label="Queue"
      placeholder="redis://:password@host:6379"
      spellcheck="false"
      autocomplete="off"
    />
    <Button
      type="submit"
      :blocked="cluster.server || typed.trim() ? null : 'Type the address of a Valkey or Redis server.'"
      >{{ cluster.server ? 'Disconnect' : 'Connect' }}</Button
    >
  </form>
  <div v-if="answer?.fault" class="toolbar">
    <Callout tone="danger">{{ answer.fault }}</Callout>
  </div>
  <EmptyState
    v-else-if="workers.length === 0"
    class="grow"
    :icon="Server"
    :title="cluster.server ? 'No worker has joined' : 'No cluster'"
  >
    Other machines can share runs, sweeps, fits and bakes through one Valkey or Redis server. Start this on
    each:
    <template #actions
      ><ShellCommand command="whetstone worker --queue redis://:PASSWORD@HOST:6379"
    /></template>
  </EmptyState>
  <table v-else class="table">
    <thead>
      <tr>
        <th>Worker</th>
        <th class="number">Cores at work</th>
        <th class="number">Tasks done</th>
        <th class="number" data-tip="Forward passes of ground truth, over the last 20 seconds">
          Passes a second
        </th>
      </tr>
    </thead>
    <tbody>
      <tr v-for="worker in workers" :key="worker.name">
        <td class="name">
          <div class="truncate">{{ worker.name }}</div>
        </td>
        <td class="number">{{ worker.busy }} of {{ worker.cores }}</td>
        <td class="number">{{ formatInteger(worker.tasksDone) }}</td>
        <td class="number">{{ formatInteger(worker.forwardsPerSecond) }}</td>
      </tr>
    </tbody>
    <tfoot>
      <tr>
        <th>{{ formatCount(workers.length, 'worker') }}</th>
        <th class="number">{{ sumOf('busy') }} of {{ sumOf('cores') }}</th>
        <th class="number">{{ formatInteger(sumOf('tasksDone')) }}</th>
        <th class="number">{{ formatInteger(sumOf('forwardsPerSecond')) }}</th>
      </tr>
    </tfoot>
  </table>
</template>
