<script setup lang="ts">
import type { CheckItem } from '#shared/meter/checklist'
import { toneIcons } from '../../components/tone'
import { states } from './states'

defineProps<{ state: CheckItem['state'] }>()
</script>

<template>
  <component
    :is="toneIcons[states[state].tone]"
    :size="16"
    :style="{ color: `var(--${states[state].tone})` }"
    role="img"
    :aria-hidden="false"
    :aria-label="states[state].word"
  />
</template>
