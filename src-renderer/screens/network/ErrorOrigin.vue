<!-- `explain` for the pipeline in the editor, on the whole suite. Its results are jobs, so they outlive a reload. -->
<script setup lang="ts">
import { ArrowLeftRight, Play } from '@lucide/vue'
import { computed, ref } from 'vue'
import { USUAL_SWAPS, type Explanation } from '#shared/api/explanation'
import { conditionsSchema } from '#shared/api/runs'
import { describeMlps } from '#shared/contest/suite'
import { UserError } from '#shared/errors'
import { formatInteger } from '#shared/format'
import type { Pipeline } from '#shared/pipeline/file'
import { splitValues } from '#shared/pipeline/value-list'
import { api } from '../../bridge'
import ChartCard from '../../charts/ChartCard.vue'
import { runLabel } from '../../charts/figures/parts'
import { errorChanges, errorShares } from '../../charts/figures/shares'
import Button from '../../components/Button.vue'
import Callout from '../../components/Callout.vue'
import Field from '../../components/Field.vue'
import JobStatus from '../../components/JobStatus.vue'
import Panel from '../../components/Panel.vue'
import Select from '../../components/Select.vue'
import { estimateBlocks } from '../../editing/estimates'
import { useCatalogue } from '../../stores/catalogue'
import { useCheck } from '../../stores/check'
import { useConditions } from '../../stores/conditions'
import { useDocument } from '../../stores/document'
import { useJobs } from '../../stores/jobs'
import { useRuns } from '../../stores/runs'
import SwapGrid from './SwapGrid.vue'

const MOST_RUNS_LISTED = 100
const SAMPLE_COUNTS = [0, 2 ** 14, 2 ** 16, 2 ** 18, 2 ** 20].map((value) => ({
  value,
  label: value ? formatInteger(value) : 'Usual',
}))

const [document, conditions, check, jobs] = [useDocument(), useConditions(), useCheck(), useJobs()]
const [catalogue, runs] = [useCatalogue(), useRuns()]
const [values, layers] = [document.field('explain.swap', ''), document.field('explain.layers', '')]
const samples = document.field('explain.samples', 0)
const [chosenBlock, againstId] = [ref(''), ref(0)]

const blocks = computed(() => [
  { value: '', label: 'The output' },
  ...estimateBlocks(document.pipeline, catalogue.declaration).map((id) => ({
    value: id,
    label: document.titleOf(id),
  })),
])
const block = computed({
  get: () => (blocks.value.some(({ value }) => value === chosenBlock.value) ? chosenBlock.value : ''),
  set: (id) => (chosenBlock.value = id),
})
const baselines = computed(() => [
  { value: 0, label: 'Nothing' },
  ...runs.all
    .filter(({ source }) => source !== 'report')
    .slice(0, MOST_RUNS_LISTED)
    .map((run) => ({ value: run.id, label: runLabel(run) })),
])

const own = computed(() => jobs.own('explain'))
const results = computed(() => own.value.flatMap(({ result }) => result ?? []))
const shown = computed(() => results.value.at(-1))
/** Swaps take minutes, so they stay when only the shares are asked for again. */
const swapped = computed(() => results.value.findLast(({ swaps }) => swaps))
const isCurrent = ({ fingerprint, request }: Explanation): boolean =>
  (check.isPending || fingerprint === check.fingerprint) &&
  JSON.stringify(conditionsSchema.parse(request)) === JSON.stringify(conditions.current)
const areSwapsApart = computed(
  () =>
    swapped.value !== shown.value &&
    (!isCurrent(swapped.value!) || swapped.value!.name !== shown.value!.name),
)
const shares = computed(() => (shown.value!.layers.at(-1)!.share === null ? null : errorShares(shown.value!)))
const changes = computed(() => shown.value!.against && errorChanges(shown.value!.against))
const source = computed(() => ({
  Pipeline: shown.value!.name,
  Suite: describeMlps(shown.value!.request.suite.mlps),
}))

async function baselineOf(id: number): Promise<Pipeline> {
  const { pipeline, doubt } = await api.pipelineOfRun({ id })
  if (doubt) throw new UserError(doubt)
  return { ...pipeline, name: `#${id} ${pipeline.name}`.slice(0, 200) }
}

async function start(withSwaps: boolean): Promise<void> {
  const swaps = { swap: splitValues(values.value), layers: layers.value, samples: samples.value || undefined }
  const request = { ...conditions.current, pipeline: document.pipeline, block: block.value || undefined }
  const against = againstId.value ? await baselineOf(againstId.value) : undefined
  await jobs.start('startExplain', { ...request, against, ...(withSwaps && swaps) })
}
</script>

<template>
  <Panel
    class="origin"
    title="Where does my error come from?"
    subtitle="Over the whole suite: which layers make the last layer's error, and what true values would remove"
  >
    <div class="stack">
      <div class="controls">
        <Field label="Estimate"><Select v-model="block" :options="blocks" /></Field>
        <Field label="Against"><Select v-model="againstId" :options="baselines" /></Field>
        <Button variant="primary" :icon="Play" :blocked="check.blocked" @click="start(false)">Explain</Button>
        <Field class="values" label="Values to swap">
          <input v-model="values" class="input" spellcheck="false" :placeholder="USUAL_SWAPS.join(', ')" />
        </Field>
        <Field label="At layers"
          ><input v-model="layers" class="input" placeholder="Usual, or 2-4, last"
        /></Field>
        <Field label="Samples"><Select v-model="samples" :options="SAMPLE_COUNTS" /></Field>
        <Button :icon="ArrowLeftRight" :blocked="check.blocked" @click="start(true)">Swap</Button>
      </div>
      <JobStatus :job="own.at(-1)" />
      <template v-if="shown">
        <Callout v-if="!isCurrent(shown)" tone="warning">
          Out of date: the pipeline or its conditions have changed since this explanation.
        </Callout>
        <Callout v-for="note in shown.notes" :key="note" tone="warning">{{ note }}</Callout>
        <div class="results">
          <ChartCard v-if="shares" class="chart" :figure="shares" :source="source" />
          <ChartCard v-if="changes" class="chart" :figure="changes" :source="source" />
          <div v-if="swapped?.swaps" class="stack swaps">
            <Callout v-if="areSwapsApart" tone="warning">
              These swaps are of {{ swapped.name }} as it was earlier, and not of the shares shown here.
            </Callout>
            <SwapGrid class="grow" :swaps="swapped.swaps" />
          </div>
        </div>
      </template>
    </div>
  </Panel>
</template>

<style scoped>
.origin {
  flex: none;
}

.controls,
.results {
  display: flex;
  flex-wrap: wrap;
  gap: 12px;
}

.controls {
  align-items: end;

  > .field {
    flex: 1 1 110px;
  }

  > .values {
    flex: 2 1 220px;
    margin-left: 16px;
  }
}

.chart {
  flex: 1 1 420px;
  min-height: 300px;
}

.swaps {
  flex: 1 1 auto;
  width: min-content;
  min-width: min(100%, 680px);
}
</style>
