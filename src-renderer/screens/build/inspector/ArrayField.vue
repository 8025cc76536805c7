<!-- An array parameter: what it holds, where that came from, and a way to load another. -->
<script setup lang="ts">
import { FolderOpen } from '@lucide/vue'
import { computed, shallowRef } from 'vue'
import type { FiledArray } from '#shared/api/arrays'
import { sizeOf } from '#shared/array/program'
import { shapeText } from '#shared/array/stored'
import { formatCount, formatNumber } from '#shared/format'
import { isArray } from '#shared/pipeline/arrays'
import type { PipelineBlock } from '#shared/pipeline/file'
import { withLoadedArray } from '#shared/pipeline/overrides'
import { api } from '../../../bridge'
import Dialog from '../../../components/Dialog.vue'
import PathButton from '../../../components/PathButton.vue'
import { useAnswer } from '../../../stores/answer'
import { useConditions } from '../../../stores/conditions'
import { useDocument } from '../../../stores/document'
import { attempt } from '../../../stores/toasts'

const { block, parameter } = defineProps<{ id: string; block: PipelineBlock; parameter: string }>()
const [conditions, document] = [useConditions(), useDocument()]

const { answer, isPending } = useAnswer(
  () => ({
    pipeline: { ...document.pipeline, blocks: [{ ...block, position: undefined }], fittedOn: undefined },
    round: conditions.current.suite.round,
  }),
  (subject) => api.listArrays(subject),
)
const entry = computed(() =>
  answer.value?.find((each) => each.block === block.id && each.parameter === parameter),
)
const stored = computed(() => [block.parameters[parameter]].find(isArray))
const shape = computed(() => stored.value?.shape ?? entry.value?.shape)
const origin = computed(() => {
  const from = stored.value
    ? (stored.value.from ?? 'of unknown origin')
    : 'not trained: as its block starts it'
  return `${from.charAt(0).toUpperCase()}${from.slice(1)}.`
})

/** A file that holds several arrays, none of them named after the parameter. */
const asking = shallowRef<{ path: string; choices: FiledArray[] }>()

async function load(path: string, name?: string): Promise<void> {
  const [target, { opening }] = [{ block: block.id, parameter }, document]
  asking.value = undefined
  const loaded = await attempt(() => api.loadArray({ ...target, path, name }))
  if (!loaded || document.opening !== opening) return
  if ('choices' in loaded) asking.value = { path, ...loaded }
  else document.edit(withLoadedArray(document.pipeline, `${target.block}.${target.parameter}`, loaded))
}
</script>

<template>
  <output :id="id" class="mono">{{ shape && shapeText(shape) }}</output>
  <PathButton kind="weights" title="Load" small :icon="FolderOpen" @choose="load" />
  <p class="small origin" :aria-busy="isPending">
    {{ origin }}
    <span v-if="entry?.shape" class="muted"
      >{{ formatCount(sizeOf(entry.shape), 'value') }}, RMS {{ formatNumber(entry.rms, 3) }}.</span
    >
  </p>
  <Dialog :open="asking !== undefined" title="Which array?" @update:open="asking = undefined">
    <ul class="choices">
      <li v-for="choice in asking?.choices" :key="choice.name" class="row">
        <button class="option grow" @click="load(asking!.path, choice.name)">
          <span class="grow truncate mono">{{ choice.name }}</span>
          <span class="muted">{{ shapeText(choice.shape) }}</span>
        </button>
      </li>
    </ul>
  </Dialog>
</template>

<style scoped>
output {
  margin-right: 4px;
}

.origin {
  flex-basis: 100%;
  overflow-wrap: anywhere;
}

.origin span {
  display: block;
}

.choices {
  max-height: 50vh;
  overflow: auto;
}
</style>
