<script setup lang="ts">
import { Play } from '@lucide/vue'
import { computed } from 'vue'
import { formatCount } from '#shared/format'
import { changesOf } from '#shared/pipeline/changes'
import Button from '../../components/Button.vue'
import TickRow from '../../components/TickRow.vue'
import { useCatalogue } from '../../stores/catalogue'
import { useCheck } from '../../stores/check'
import { useDocument } from '../../stores/document'
import { useJobs } from '../../stores/jobs'
import { useResult } from '../../stores/result'

const emit = defineEmits<{ started: [] }>()
const [result, check, jobs, document, catalogue] = [
  useResult(),
  useCheck(),
  useJobs(),
  useDocument(),
  useCatalogue(),
]
/** So that a block added later is tried. */
const spared = document.field<string[]>('ablate.spared', [])

const blocks = computed(() => {
  const changes = check.blocked ? [] : changesOf(document.pipeline, catalogue.declaration)
  return [...new Set(changes.map(({ block }) => block))].map((id) => {
    const switches = changes.filter(({ block, parameter }) => block === id && parameter).length
    return { id, switches, isTried: !spared.value.includes(id) }
  })
})
const only = computed(() => blocks.value.filter(({ isTried }) => isTried).map(({ id }) => id))
const blocked = computed(() => check.blocked ?? (only.value.length > 0 ? null : 'Choose a block.'))

function toggle(id: string): void {
  spared.value = spared.value.includes(id)
    ? spared.value.filter((other) => other !== id)
    : [...spared.value, id]
}

async function start(): Promise<void> {
  if (blocked.value) return
  await jobs.start('startAblate', { ...result.request, only: only.value })
  emit('started')
}
</script>

<template>
  <form class="stack" @submit.prevent="start">
    <div role="group" aria-label="Blocks to change">
      <TickRow
        v-for="{ id, switches, isTried } in blocks"
        :key="id"
        :label="document.titleOf(id)"
        :is-on="isTried"
        @toggle="toggle(id)"
      >
        <span v-if="switches" class="small muted"
          >{{ switches }} {{ switches > 1 ? 'switches' : 'switch' }}</span
        >
      </TickRow>
    </div>
    <Button type="submit" variant="primary" :icon="Play" :blocked="blocked"
      >Ablate {{ formatCount(only.length, 'block') }}</Button
    >
  </form>
</template>
