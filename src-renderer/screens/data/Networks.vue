<script setup lang="ts">
import { FolderOpen, Network, X } from '@lucide/vue'
import { computed, ref } from 'vue'
import type { NetworksEntry } from '#shared/api/weights'
import type { Layout } from '#shared/contest/seeds'
import { formatCount } from '#shared/format'
import { api } from '../../bridge'
import Button from '../../components/Button.vue'
import Callout from '../../components/Callout.vue'
import EmptyState from '../../components/EmptyState.vue'
import JobStatus from '../../components/JobStatus.vue'
import PathButton from '../../components/PathButton.vue'
import { fileName } from '../../frame/labels'
import { useJobs } from '../../stores/jobs'
import { scoreOn } from './score-on'

const { entries } = defineProps<{ entries: NetworksEntry[] }>()
const emit = defineEmits<{ forgot: [] }>()
const layoutTitles: Record<Layout, string> = { 'in-out': 'x @ W', 'out-in': 'W @ x' }

const jobs = useJobs()
const jobId = ref<number>()
const job = computed(() => jobs.find('weights', jobId.value))
const undecided = computed(() => (job.value?.result?.entry === null ? job.value.result.path : undefined))

const ticked = ref<string[]>([])
const chosen = computed(() => entries.filter(({ file }) => ticked.value.includes(file.path)).toReversed())
const hasOneShape = computed(
  () => new Set(chosen.value.map(({ width, depth }) => `${width} ${depth}`)).size === 1,
)

async function open(path: string, layout?: Layout): Promise<void> {
  jobId.value = (await jobs.start('startOpenWeights', { path, layout }, { isUnasked: true })) ?? jobId.value
}

function use(some: NetworksEntry[]): void {
  scoreOn(some[0], { kind: 'weights', files: some.map(({ file }) => file) })
}

async function forget({ file }: NetworksEntry): Promise<void> {
  await api.forgetWeights({ path: file.path })
  emit('forgot')
}
</script>

<template>
  <div class="row toolbar">
    <PathButton kind="weights" title="Open weights" :icon="FolderOpen" @choose="open" />
    <Button
      v-if="chosen.length > 1"
      :blocked="hasOneShape ? null : 'The networks of a suite have one shape.'"
      @click="use(chosen)"
      >Use {{ formatCount(chosen.length, 'file') }} as one suite</Button
    >
  </div>
  <div v-if="undecided" class="toolbar">
    <Callout tone="warning" role="status">
      Nothing in {{ fileName(undecided) }} shows which way round its matrices are. What does a layer compute?
      <template #actions>
        <Button small @click="open(undecided, 'in-out')">x @ W, as in the contest</Button>
        <Button small @click="open(undecided, 'out-in')">W @ x, as in PyTorch</Button>
      </template>
    </Callout>
  </div>
  <div v-else-if="job && job.state !== 'done'" class="toolbar"><JobStatus :job="job" /></div>
  <EmptyState v-if="entries.length === 0" class="grow" :icon="Network" title="No networks of your own yet">
    Score estimators on any network of square ReLU layers without biases, trained ones included. Open an .npz
    or .safetensors file with one array <code>weights</code> of depth × in × out, or a PyTorch state dict.
  </EmptyState>
  <table v-else class="table">
    <thead>
      <tr>
        <th>File</th>
        <th>Shape</th>
        <th class="number">Networks</th>
        <th class="plain">A layer is</th>
        <th><span class="visually-hidden">Actions</span></th>
      </tr>
    </thead>
    <tbody>
      <tr v-for="entry in entries" :key="entry.file.path">
        <td class="name">
          <label class="row" :data-tip="entry.file.path">
            <input v-model="ticked" type="checkbox" :value="entry.file.path" />
            <span class="plain">{{ fileName(entry.file.path) }}</span>
            <span class="truncate small muted">{{ entry.file.path }}</span>
          </label>
        </td>
        <td>{{ entry.width }}×{{ entry.depth }}</td>
        <td class="number">{{ entry.count }}</td>
        <td class="mono plain">{{ layoutTitles[entry.layout] }}</td>
        <td>
          <div class="row actions">
            <Button small label="Score runs on these networks" @click="use([entry])">Use</Button>
            <Button
              small
              variant="ghost"
              :icon="X"
              label="Forget it, and leave the file alone"
              @click="forget(entry)"
            />
          </div>
        </td>
      </tr>
    </tbody>
  </table>
</template>

<style scoped>
.plain {
  white-space: nowrap;
}
</style>
