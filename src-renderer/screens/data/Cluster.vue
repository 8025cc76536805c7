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

/** Empty while there is no cluster. It may hold a password, so it is never stored. */
const queue = defineModel<string>({ required: true })
const typed = ref(queue.value)
const poll = ref(0)
useIntervalFn(() => poll.value++, 2000)

// A failure is an answer too, so that it stays on screen between polls.
const { answer } = useAnswer(
  () => (queue.value ? { queue: queue.value, poll: poll.value } : null),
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
  const next = queue.value ? '' : typed.value.trim()
  if (next) await api.clusterStatus({ queue: next })
  queue.value = next
}
</script>

<template>
  <form class="row toolbar" @submit.prevent="toggle">
    <input v-if="queue" class="input grow" aria-label="Queue" :value="answer?.status?.address" disabled />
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
      :blocked="queue || typed.trim() ? null : 'Type the address of a Valkey or Redis server.'"
      >{{ queue ? 'Disconnect' : 'Connect' }}</Button
    >
  </form>
  <div v-if="answer?.fault" class="toolbar">
    <Callout tone="danger">{{ answer.fault }}</Callout>
  </div>
  <EmptyState
    v-else-if="workers.length === 0"
    class="grow"
    :icon="Server"
    :title="queue ? 'No worker has joined' : 'No cluster'"
  >
    Other machines can share a bake through one Valkey or Redis server. Start this on each:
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
