<script setup lang="ts">
import { Play } from '@lucide/vue'
import type { UnfinishedBake } from '#shared/api/truth'
import { describeMlps } from '#shared/contest/suite'
import { formatCount } from '#shared/format'
import { api } from '../../bridge'
import Button from '../../components/Button.vue'
import Callout from '../../components/Callout.vue'
import { truthLabel } from '../../frame/labels'
import { useConditions } from '../../stores/conditions'
import { useJobs } from '../../stores/jobs'

defineProps<{ bakes: UnfinishedBake[] }>()
const emit = defineEmits<{ forgot: [] }>()
const [conditions, jobs] = [useConditions(), useJobs()]

async function resume({ suite, truth }: UnfinishedBake): Promise<void> {
  await jobs.start('startBake', { suite, truth, backend: conditions.current.backend })
}

async function giveUp({ id }: UnfinishedBake): Promise<void> {
  await api.forgetBake({ id })
  emit('forgot')
}
</script>

<template>
  <Callout v-for="bake in bakes" :key="bake.id" tone="warning" role="status">
    The bake of {{ describeMlps(bake.suite.mlps) }} at {{ bake.suite.round.width }}×{{
      bake.suite.round.depth
    }}
    ({{ truthLabel(bake.truth) }}) is unfinished, with {{ formatCount(bake.mlpsLeft, 'MLP') }} to go.
    <template #actions>
      <Button small :icon="Play" @click="resume(bake)">Resume</Button>
      <Button
        small
        variant="ghost"
        label="Forget its target, and keep what it has baked"
        @click="giveUp(bake)"
        >Give up</Button
      >
    </template>
  </Callout>
</template>
