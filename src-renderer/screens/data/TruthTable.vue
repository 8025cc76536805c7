<script setup lang="ts">
import { ChevronDown, ChevronRight, Trash2 } from '@lucide/vue'
import { ref, shallowRef } from 'vue'
import type { TruthEntry, TruthSuite } from '#shared/api/truth'
import { describeMlps } from '#shared/contest/suite'
import { formatBytes, formatCount, formatScientific } from '#shared/format'
import { api } from '../../bridge'
import Badge from '../../components/Badge.vue'
import Button from '../../components/Button.vue'
import Dialog from '../../components/Dialog.vue'
import { offerUndo } from '../../stores/deletions'
import { scoreOn } from './score-on'

defineProps<{ suites: TruthSuite[] }>()
const emit = defineEmits<{ deleted: [] }>()
const opened = ref<string | null>(null)
const doomed = shallowRef<TruthEntry[]>([])

const total = (some: TruthEntry[], key: 'noiseFloor' | 'samples' | 'bytes'): number =>
  some.reduce((sum, entry) => sum + entry[key], 0)
const baked = (some: TruthEntry[]): TruthEntry[] => some.filter(({ shipped }) => !shipped)

/** Official truth is whole only at its sample count. Using it takes it the rest of the way. */
const isShort = ({ truth, entries }: TruthSuite): boolean =>
  entries.some(({ samples }) => samples < (truth.samples ?? 0))

async function remove(): Promise<void> {
  offerUndo(await api.deleteTruths({ keys: doomed.value.map(({ key }) => key) }))
  doomed.value = []
  emit('deleted')
}
</script>

<template>
  <table class="table">
    <thead>
      <tr>
        <th>Suite</th>
        <th>Shape</th>
        <th class="number">MLPs</th>
        <th class="number">Noise floor</th>
        <th class="number" data-tip="How many plain samples would be as precise">Samples</th>
        <th class="number">Size</th>
        <th><span class="visually-hidden">Actions</span></th>
      </tr>
    </thead>
    <tbody v-for="suite in suites" :key="suite.id">
      <tr>
        <td class="name">
          <button
            class="row"
            :aria-expanded="opened === suite.id"
            @click="opened = opened === suite.id ? null : suite.id"
          >
            <component
              :is="opened === suite.id ? ChevronDown : ChevronRight"
              :size="14"
              class="muted"
              aria-hidden="true"
            />
            <span class="truncate" :data-tip="suite.mlps ? describeMlps(suite.mlps) : undefined">{{
              suite.title
            }}</span>
            <Badge v-if="isShort(suite)" tone="warning"
              >stopped short of {{ formatScientific(suite.truth.samples) }}</Badge
            >
            <Badge v-if="suite.truth.kind === 'official'">as whest</Badge>
            <Badge v-else-if="baked(suite.entries).length === 0">built in</Badge>
          </button>
        </td>
        <td>{{ suite.width }}×{{ suite.depth }}</td>
        <td class="number">{{ suite.entries.length }}</td>
        <td class="number">
          {{ formatScientific(total(suite.entries, 'noiseFloor') / suite.entries.length) }}
        </td>
        <td class="number">{{ formatScientific(total(suite.entries, 'samples') / suite.entries.length) }}</td>
        <td class="number">{{ formatBytes(total(suite.entries, 'bytes')) }}</td>
        <td>
          <div class="row actions">
            <Button
              small
              :blocked="suite.mlps ? null : 'Choose its list of seeds or its file instead.'"
              label="Score runs on these MLPs"
              @click="scoreOn(suite, suite.mlps!, suite.truth)"
              >Use</Button
            >
            <Button
              small
              variant="ghost"
              :icon="Trash2"
              :label="`Delete the truth of ${suite.title}`"
              :blocked="baked(suite.entries).length ? null : 'It came with Whetstone.'"
              @click="doomed = baked(suite.entries)"
            />
          </div>
        </td>
      </tr>
      <tr v-for="entry in opened === suite.id ? suite.entries : []" :key="entry.key" class="muted">
        <td colspan="3" class="member">{{ entry.name }}</td>
        <td class="number">{{ formatScientific(entry.noiseFloor) }}</td>
        <td class="number">{{ formatScientific(entry.samples) }}</td>
        <td class="number">{{ formatBytes(entry.bytes) }}</td>
        <td />
      </tr>
    </tbody>
  </table>
  <Dialog :open="doomed.length > 0" title="Delete this ground truth?" @update:open="doomed = []">
    <p>
      What was baked for {{ formatCount(doomed.length, 'MLP') }} goes, though you can undo this. Stored runs
      keep their scores.
    </p>
    <template #actions>
      <Button @click="doomed = []">Keep</Button>
      <Button variant="danger" @click="remove">Delete</Button>
    </template>
  </Dialog>
</template>

<style scoped>
.name button {
  max-width: 100%;
  gap: 6px;
}

.table .member {
  padding-left: 32px;
}
</style>
