<script setup lang="ts">
import { Database, Download, FolderOpen, X } from '@lucide/vue'
import { computed, ref } from 'vue'
import type { DatasetEntry } from '#shared/api/interop'
import { officialDataset } from '#shared/contest/official'
import { roundNames } from '#shared/contest/rounds'
import { formatBytes, formatInteger, formatScientific } from '#shared/format'
import { api, isDesktop } from '../../bridge'
import Button from '../../components/Button.vue'
import EmptyState from '../../components/EmptyState.vue'
import JobStatus from '../../components/JobStatus.vue'
import PathButton from '../../components/PathButton.vue'
import { roundTitles } from '../../frame/labels'
import { useJobs } from '../../stores/jobs'
import { scoreOn } from './score-on'

defineProps<{ entries: DatasetEntry[] }>()
const emit = defineEmits<{ forgot: [] }>()
const [typedSource, typedSplit] = [ref(''), ref('')]

const jobs = useJobs()
const job = computed(() => jobs.waiting.find(({ kind }) => kind === 'dataset') ?? jobs.latest('dataset'))

async function open(source: string, split?: string): Promise<void> {
  await jobs.start('startOpenDataset', { source, split: split?.trim() || undefined })
}

async function forget({ source, split }: DatasetEntry): Promise<void> {
  await api.forgetDataset({ source, split })
  emit('forgot')
}

const isDownload = ({ source }: DatasetEntry): boolean => source.startsWith('hf://')
</script>

<template>
  <form class="row toolbar" @submit.prevent="open(typedSource, typedSplit)">
    <input
      v-model="typedSource"
      class="input grow"
      aria-label="Dataset"
      placeholder="A folder, or hf://owner/repo@revision"
      spellcheck="false"
      list="official-datasets"
    />
    <datalist id="official-datasets">
      <option v-for="round in roundNames" :key="round" :value="officialDataset(round)" />
    </datalist>
    <input
      v-model="typedSplit"
      class="input split"
      aria-label="Split to open"
      placeholder="Default split"
      spellcheck="false"
    />
    <Button type="submit" :blocked="typedSource.trim() ? null : 'Type a folder or an address.'">Open</Button>
    <PathButton v-if="isDesktop" title="Browse" :icon="FolderOpen" @choose="open($event, typedSplit)" />
  </form>
  <div v-if="job && job.state !== 'done'" class="toolbar"><JobStatus :job="job" /></div>
  <EmptyState v-if="entries.length === 0" class="grow" :icon="Database" title="No datasets yet">
    Only an official dataset's seeds and truth are downloaded, since its weights follow from the seeds. That
    is about 20 MB of a mini split's gigabytes.
    <template #actions>
      <Button
        v-for="round in roundNames"
        :key="round"
        :icon="Download"
        @click="open(officialDataset(round), 'mini')"
        >{{ roundTitles[round] }} mini</Button
      >
    </template>
  </EmptyState>
  <table v-else class="table">
    <thead>
      <tr>
        <th>Dataset</th>
        <th>Shape</th>
        <th class="number">MLPs</th>
        <th class="number">Noise floor</th>
        <th class="number">On disk</th>
        <th><span class="visually-hidden">Actions</span></th>
      </tr>
    </thead>
    <tbody>
      <tr v-for="entry in entries" :key="`${entry.source} ${entry.split}`">
        <td class="about">
          <p>{{ entry.source }}</p>
          <p class="small muted">
            Split {{ entry.split }}, seed protocol {{ entry.protocol
            }}{{ entry.truth ? `, ${formatInteger(entry.truth.samples)} samples` : '' }}.
            <button
              v-for="split in entry.otherSplits"
              :key="split"
              class="link"
              @click="open(entry.source, split)"
            >
              Open {{ split }}
            </button>
            <span v-if="entry.notice" :data-tip="entry.notice"
              >The built-in seeds stand in, with Whetstone's own truth.</span
            >
          </p>
        </td>
        <td>{{ entry.width }}×{{ entry.depth }}</td>
        <td class="number">{{ entry.mlpCount }}</td>
        <td class="number">{{ formatScientific(entry.truth?.noiseFloor) }}</td>
        <td class="number">{{ formatBytes(entry.bytes) }}</td>
        <td>
          <div class="row actions">
            <Button
              small
              label="Score runs on these MLPs"
              @click="scoreOn(entry, { kind: 'dataset', source: entry.source, split: entry.split })"
              >Use</Button
            >
            <Button
              small
              variant="ghost"
              :icon="X"
              :label="
                isDownload(entry)
                  ? 'Forget it, and delete what was downloaded'
                  : 'Forget it, and leave the folder alone'
              "
              @click="forget(entry)"
            />
          </div>
        </td>
      </tr>
    </tbody>
  </table>
</template>

<style scoped>
.split {
  width: 110px;
}

.table .about {
  padding-block: 6px;
  overflow-wrap: anywhere;
}

.about button {
  margin-right: 6px;
}
</style>
