<script setup lang="ts">
import { FilePlus, FolderOpen, Trash2 } from '@lucide/vue'
import { computed, reactive, ref, shallowRef, watch } from 'vue'
import type { Draft } from '#shared/api/workspace'
import { roundNames } from '#shared/contest/rounds'
import type { Preset } from '#shared/pipeline/presets/index'
import { api } from '../bridge'
import { runCommand } from '../commands/registry'
import Button from '../components/Button.vue'
import Dialog from '../components/Dialog.vue'
import { search } from '../components/search'
import { useCatalogue } from '../stores/catalogue'
import { useConditions } from '../stores/conditions'
import { useDocument } from '../stores/document'
import { openPipeline } from '../stores/files'
import { navigate } from '../stores/navigation'
import { flushOutbox } from '../stores/outbox'
import { overlays } from '../stores/overlays'
import { toast } from '../stores/toasts'
import { roundTitles } from './labels'
import PipelineCard from './PipelineCard.vue'
import { formatWhen } from './when'

const [catalogue, conditions, document] = [useCatalogue(), useConditions(), useDocument()]
const query = ref('')
const drafts = shallowRef<Draft[]>([])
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

async function loadDrafts(): Promise<void> {
  await flushOutbox()
  drafts.value = (await api.listDrafts({})).filter(({ id }) => id !== document.id)
}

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
  if (conditions.round.name === 'custom' || conditions.round.name === round) return
  const { suite } = conditions.current
  const action = {
    title: `Back to ${roundTitles[conditions.round.name]}`,
    run: () => conditions.set({ suite }),
  }
  conditions.chooseRound({ round })
  toast(`The round is now ${roundTitles[round]}, which ${pipeline.name} was made for.`, { action })
}

function openDraft(draft: Draft): void {
  leave(() => navigate('build'))
  document.openDraft(draft)
}

async function discard(draft: Draft): Promise<void> {
  await api.deleteDraft({ id: draft.id })
  const run = (): Promise<void> => api.saveDraft(draft).then(loadDrafts)
  toast(`Discarded the draft “${draft.pipeline.name}”.`, { action: { title: 'Undo', run } })
  await loadDrafts()
}

watch(
  () => overlays.presets,
  async (isOpen) => {
    if (!isOpen) return
    query.value = ''
    await loadDrafts().then(billPresets)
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
            :note="`Edited ${formatWhen(draft.updatedAt)}`"
            @click="openDraft(draft)"
          />
          <Button
            class="discard"
            variant="ghost"
            small
            :icon="Trash2"
            label="Discard this draft"
            @click="discard(draft)"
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
