<!-- What a reader of a study's figures must know. -->
<script setup lang="ts">
import type { Notice } from '#shared/contest/score-types'
import type { Pipeline } from '#shared/pipeline/file'
import Callout from '../../components/Callout.vue'

defineProps<{ pipeline: Pipeline; notices: Notice[] }>()
const isShown = ({ kind }: Notice): boolean => kind !== 'truth-reused'
</script>

<template>
  <Callout
    v-for="{ kind, message } in notices.filter(isShown)"
    :key="message"
    :tone="kind === 'one-draw' ? 'accent' : 'warning'"
    >{{ message }}</Callout
  >
  <Callout v-if="pipeline.code" tone="accent"
    >These figures are from an earlier version of {{ Object.keys(pipeline.code).join(', ') }}, which is kept
    with them.</Callout
  >
</template>
