<script setup lang="ts">
import { FilePlus, FolderOpen, Trash2 } from '@lucide/vue'
import { computed, reactive, ref, watch } from 'vue'
import type { Draft } from '#shared/api/workspace'
import { roundNames } from '#shared/contest/rounds'
import type { Preset } from '#shared/pipeline/presets/index'
import { api, onEngineEvent } from '../bridge'
import { runCommand } from '../commands/registry'
import Button from '../components/Button.vue'
import Dialog from '../components/Dialog.vue'
import { search } from '../components/search'
import { useCatalogue } from '../stores/catalogue'
import { useConditions } from '../stores/conditions'
import { offerUndo } from '../stores/deletions'
import { useDocument } from '../stores/document'
import { openPipeline } from '../stores/files'
import { navigate } from '../stores/navigation'
import { overlays } from '../stores/overlays'
import { roundTitles } from './labels'
import PipelineCard from './PipelineCard.vue'
import { formatWhen } from './when'

const [catalogue, conditions, document] = [useCatalogue(), useConditions(), useDocument()]
const query = ref('')
/** Those with unsaved work. A second tab makes a copy, so drafts that are alike share a card. */
const drafts = computed(() => {
  const alike = new Map<string, Draft[]>()
  for (const draft of document.drafts.filter(({ isEdited, fields }) => isEdited || fields.hypothesis)) {
    const key = JSON.stringify([draft.pipeline, draft.path, draft.fields.hypothesis || ''])
    alike.set(key, [...(alike.get(key) ?? []), draft])
  }
  return [...alike.values()]
    .filter((twins) => !twins.some(({ id }) => id === document.id))
    .map((twins) => ({
      ...twins[0],
      ids: twins.map(({ id }) => id),
      isShared: twins.some(({ isOpenElsewhere }) => isOpenElsewhere),
    }))
})
/** Each preset's C/B in the round that it was made for. */
const shares = reactive(new Map<string, number | undefined>())

function matching<Item extends Draft | Preset>(items: Item[]): readonly Item[] {
  const titled = items.map((item) => ({ ...item, title: item.pipeline.name }))
  return search(titled, query.value, ({ pipeline }) => pipeline.note ?? '')
}

const foundDrafts = computed(() => matching(drafts.value))
const isBest = ({ pipeline, round }: Preset): boolean => pipeline.name === `${round}-best`
const found = computed(() =>
  matching(catalogue.contents.presets.toSorted((a, b) => Number(isBest(b)) - Number(isBest(a)))),
)
const shelves = computed(() =>
  roundNames
    .map((round) => ({ round, presets: found.value.filter((preset) => preset.round === round) }))
    .filter(({ presets }) => presets.length > 0)
    .sort((a, b) => Number(b.round === conditions.round.name) - Number(a.round === conditions.round.name)),
)

/** One at a time and only while the gallery is open, so that the meter never waits behind them. */
async function billPresets(): Promise<void> {
  for (const { pipeline, round } of shelves.value.flatMap(({ presets }) => presets)) {
    if (!overlays.presets || shares.has(pipeline.name)) continue
    shares.set(pipeline.name, (await api.check({ pipeline, round: { round } })).bill?.utilization)
  }
}

function leave(then: () => void): void {
  overlays.presets = false
  then()
}

function openPreset({ pipeline, round }: Preset): void {
  leave(() => openPipeline(pipeline))
  // A custom round is a deliberate choice, such as a small shape for quick trials.
  if (conditions.round.name !== 'custom') conditions.follow({ round }, pipeline.name)
}

function openDraft(draft: Draft): void {
  leave(() => navigate('build'))
  document.openDraft(draft)
}

async function discard(ids: string[]): Promise<void> {
  offerUndo(await api.deleteDrafts({ ids }))
  await document.refreshDrafts()
}

onEngineEvent((event) => event.type === 'runs' && overlays.presets && document.refreshDrafts())
watch(
  () => overlays.presets,
  async (isOpen) => {
    if (!isOpen) return
    query.value = ''
    await document.refreshDrafts().then(billPresets)
  },
)
</script>

<template>
  <Dialog v-model:open="overlays.presets" title="Presets" :width="1020">
    <div class="row">
      <input
        v-model="query"
        class="input grow"
        placeholder="Search presets and drafts"
        aria-label="Search presets and drafts"
        @keydown.enter.prevent="found[0] && openPreset(found[0])"
      />
      <Button :icon="FilePlus" @click="leave(() => runCommand('new'))">Empty canvas</Button>
      <Button :icon="FolderOpen" @click="leave(() => runCommand('open'))">Open a file…</Button>
    </div>
    <section v-if="foundDrafts.length" aria-label="Drafts">
      <h3 class="eyebrow">Your drafts</h3>
      <ul>
        <li v-for="draft in foundDrafts" :key="draft.id">
          <PipelineCard
            :pipeline="draft.pipeline"
            :note="draft.isShared ? 'Open in another window' : `Edited ${formatWhen(draft.updatedAt)}`"
            @click="openDraft(draft)"
          />
          <Button
            v-if="!draft.isShared"
            class="discard"
            variant="ghost"
            small
            :icon="Trash2"
            label="Discard this draft"
            @click="discard(draft.ids)"
          />
        </li>
      </ul>
    </section>
    <section v-for="{ round, presets } in shelves" :key="round" :aria-label="roundTitles[round]">
      <h3 class="eyebrow">Made for {{ roundTitles[round] }}</h3>
      <ul>
        <li v-for="preset in presets" :key="preset.pipeline.name">
          <PipelineCard
            :pipeline="preset.pipeline"
            :utilization="shares.get(preset.pipeline.name)"
            :note="preset.pipeline.note"
            :is-best="isBest(preset)"
            @click="openPreset(preset)"
          />
        </li>
      </ul>
    </section>
    <p v-if="!found.length && !foundDrafts.length" class="none muted">Nothing matches.</p>
  </Dialog>
</template>

<style scoped>
h3 {
  margin: 20px 0 8px;
}

ul {
  display: grid;
  grid-template-columns: repeat(auto-fill, minmax(220px, 1fr));
  gap: 12px;
}

li {
  position: relative;
}

.discard {
  position: absolute;
  top: 4px;
  right: 4px;
}

.none {
  padding: 40px 0 20px;
  text-align: center;
}
</style>
